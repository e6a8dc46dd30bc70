"""The recurrences on SIMD lanes, built once for each instruction set and number type."""
