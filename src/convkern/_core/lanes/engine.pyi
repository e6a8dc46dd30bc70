from ..engine import Engine
from .plan import Plan

class Lanes(Engine):
    plan: Plan
    def __init__(self, name: str, capsule: object, plan: Plan) -> None: ...
