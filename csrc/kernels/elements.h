/* The types in which x can be stored. Code that reads them is written once, with the type as a
 * constant first argument, and BY_ELEMENT compiles it for each. */
#ifndef ENP_ELEMENTS_H
#define ENP_ELEMENTS_H

#include "enpath.h"
#include "support/platform.h"

#define BY_ELEMENT(element, function, ...)                                                         \
    switch (element) {                                                                             \
    case ENP_FLOAT64: function(ENP_FLOAT64, __VA_ARGS__); break;                                   \
    case ENP_FLOAT32: function(ENP_FLOAT32, __VA_ARGS__); break;                                   \
    case ENP_INT32: function(ENP_INT32, __VA_ARGS__); break;                                       \
    case ENP_INT16: function(ENP_INT16, __VA_ARGS__); break;                                       \
    case ENP_INT8: function(ENP_INT8, __VA_ARGS__); break;                                         \
    case ENP_UINT8: function(ENP_UINT8, __VA_ARGS__); break;                                       \
    }

ALWAYS_INLINE int64_t element_bytes(enp_element element) {
    return element == ENP_FLOAT64 ? 8 : element <= ENP_INT32 ? 4 : element == ENP_INT16 ? 2 : 1;
}

ALWAYS_INLINE const void *advanced(enp_element element, const void *values, int64_t entries) {
    return (const char *)values + entries * element_bytes(element);
}

ALWAYS_INLINE double entry_as(enp_element element, const void *values, int64_t at) {
    switch (element) {
    case ENP_FLOAT64: break;
    case ENP_FLOAT32: return ((const float *)values)[at];
    case ENP_INT32: return ((const int32_t *)values)[at];
    case ENP_INT16: return ((const int16_t *)values)[at];
    case ENP_INT8: return ((const int8_t *)values)[at];
    case ENP_UINT8: return ((const uint8_t *)values)[at];
    }
    return ((const double *)values)[at];
}

#endif
