"""Large input works or is refused at once, each in a process with a cap on memory and time."""

import pytest


def test_more_than_two_to_the_31_entries_are_read_in_place(run_measured):
    run_measured("""
        cap_memory(1000)
        rows, columns = 70_000, 31_000
        series = np.random.default_rng(0).normal(size=rows + columns)
        x = np.lib.stride_tricks.sliding_window_view(series, columns)[:rows]
        assert x.size > 2**31
        y = 3 * x[:, -1] + 1
        fit = ep.glmnet(x, y, nlambda=2, lambda_min_ratio=0.75, exclude=np.arange(columns - 50))
        assert fit.beta[:, [1]].nonzero()[0].tolist() == [columns - 1]
        assert fit.beta[-1, 1] == pytest.approx(3 * 0.25)
    """)


def test_entries_more_than_two_to_the_31_apart(run_measured):
    run_measured("""
        import mmap, tempfile
        cap_memory(1000)
        with tempfile.TemporaryFile() as file:
            file.truncate(8 * (2**31 + 2**28))  # a hole, which takes no room
            mapped = mmap.mmap(file.fileno(), 0)
        mapped.madvise(mmap.MADV_RANDOM)
        for strides in [(8 * 2**25, 8), (8, 8 * 2**25)]:
            far = np.ndarray((70, 70), float, mapped, strides=strides)
            for family in ("gaussian", "naive", "binomial"):
                far[:], y, options = problem(family, 70, 70)
                options |= {"seed": 1, "lambda_min_ratio": 0.1}
                cv, near = (ep.cv_glmnet(x, y, **options) for x in (far, far.copy()))
                assert_same_path(cv.glmnet_fit, near.glmnet_fit)
                assert_close(cv.predict(far), near.predict(far.copy()))
    """)


def test_sizes_past_a_limit_are_refused_before_memory_is_spent(run_measured):
    run_measured("""
        cap_memory(1000)
        x, y, _ = problem("gaussian")
        fit = ep.glmnet(x, y)
        for shape in [(2**31, 5), (60, 2**31), (2**40, 5)]:
            for huge in (np.broadcast_to(np.float32(1), shape), sp.coo_array(shape)):
                for call in (ep.glmnet, ep.cv_glmnet, ep.enpath):
                    with pytest.raises(ValueError, match="at most 2,147,418,112 rows or columns"):
                        call(huge, y)
                with pytest.raises(ValueError, match="at most 2,147,418,112 rows or columns"):
                    fit.predict(huge)
        for nlambda in (100_001, 2**31, 10**18, 1e300):
            with pytest.raises(ValueError, match="nlambda must be between 1 and 100000"):
                ep.cv_glmnet(x, y, nlambda=nlambda)
        for call in (ep.glmnet, ep.enpath):
            with pytest.raises(ValueError, match="lambda_ may have at most 100,000 values"):
                call(x, y, lambda_=np.broadcast_to(1.0, 2**33))
        with pytest.raises(ValueError, match="nfolds must be between 3 and 100000"):
            ep.cv_glmnet(x, y, nfolds=10**12)

        prices = np.arange(400_000) % 20_000 / 100
        with pytest.raises(ValueError, match="20,000 classes, .* at most 1,000; .*'gaussian'"):
            ep.glmnet(prices[:, None], prices, "multinomial")
        assert peak_megabytes() < 300
    """)


def test_sizes_at_a_limit_work(run_measured):
    run_measured("""
        cap_memory(1000)
        x, y, _ = problem("gaussian", 8000)
        assert len(ep.glmnet(x, y, nlambda=100_000, control={"fdev": 0}, maxit=10**6).df) == 100_000
        fit = ep.glmnet(x, np.arange(8000) % 1000, "multinomial", nlambda=1)
        assert len(fit.classnames) == 1000
        unbounded = ep.glmnet(x, y, dfmax=10**18, pmax=10**18, maxit=1e30, n_jobs=10**6)
        assert_same_path(unbounded, ep.glmnet(x, y))
    """)


def test_running_out_of_memory_is_an_error_that_the_process_survives(run_measured):
    run_measured("""
        cap_memory(1000)
        x, y, _ = problem("gaussian")
        wanted = ep.glmnet(x, y)
        with pytest.raises(MemoryError):
            ep.glmnet(np.broadcast_to(x[:, :1], (60, 2**30)), y)
        assert_same_path(ep.glmnet(x, y), wanted)
    """)


@pytest.mark.parametrize(("family", "nlambda"), [("gaussian", 100), ("binomial", 10), ("cox", 10)])
def test_a_huge_sparse_design_fits_within_a_gigabyte(run_measured, family, nlambda):
    run_measured(f"""
        cap_memory(2000)
        rng = np.random.default_rng(0)
        shape, entries = (100_000, 1_000_000), 5_000_000
        places = tuple(rng.integers(0, size, entries) for size in shape)
        x = sp.csr_array((rng.normal(size=entries), places), shape)
        truth = rng.normal(size=shape[1]) * (rng.random(shape[1]) < 0.02)
        y = response({family!r}, x @ truth / 2, rng)
        fit = ep.glmnet(x, y, {family!r}, nlambda={nlambda}, lambda_min_ratio=0.3)
        assert fit.df[-1] > 1000, fit.df
        slopes = x @ fit.beta[:, [-1]].toarray()
        assert_close(fit.predict(x)[:, -1:], slopes + (0 if fit.a0 is None else fit.a0[-1]))
        assert peak_megabytes() < 1000, peak_megabytes()
    """)
