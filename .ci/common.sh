# shellcheck shell=bash disable=SC2034
# Sourced by each check. It gives $root, a scratch folder $work, and the tools of .ci/install.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=${ENPATH_TOOLS:-$root/build/tools}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH R_HOME ENPATH_REQUIRE_R
export PATH="$tools/venv/bin:$PATH" CC=/usr/bin/gcc PIP_ROOT_USER_ACTION=ignore UV_LINK_MODE=copy
cd "$root"

strict_c=(-std=c11 -Wall -Wextra -Werror -ffp-contract=off -Icsrc)
mapfile -t kernel_check < <(find csrc tests/kernels -name '*.c')

# Checks run side by side, so each that builds the package does so in a copy.
enter_copy() {
    mkdir "$work/checkout"
    git ls-files -z --cached --others --exclude-standard |
        tar -c --null --ignore-failed-read -T - | tar -x -C "$work/checkout"
    cd "$work/checkout"
}

# Given the arguments of a check, the tests to run: those, or else the check's own.
choose_tests() {
    [ $# -eq 0 ] || tests=("$@")
}

zig_cc=(python -m ziglang cc -g0)
