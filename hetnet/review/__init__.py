"""Which answers to check, and what people made of them."""

from hetnet.review.log import DecisionLog, Entry, log_beside
from hetnet.review.planner import Forecast, Plan, Planner
from hetnet.review.queues import QUEUES
from hetnet.review.review import Item, Progress, Review
from hetnet.review.training import train_again, with_decisions

__all__ = [
    "QUEUES",
    "DecisionLog",
    "Entry",
    "Forecast",
    "Item",
    "Plan",
    "Planner",
    "Progress",
    "Review",
    "log_beside",
    "train_again",
    "with_decisions",
]
