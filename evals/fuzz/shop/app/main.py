from fastapi import FastAPI
from .till import Till

app = FastAPI()


@app.get("/total")
def total(other):
    """What is in the till."""
    return Till().total() + other.count()
