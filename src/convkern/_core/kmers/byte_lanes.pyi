SWEEP: object
LANES: int
