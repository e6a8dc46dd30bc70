# Each build is installed under a name of its own, such as `avx2_float32`.

BUILD: object
LANE_COUNT: int
