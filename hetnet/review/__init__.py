"""Which answers to check, and what people made of them."""

from hetnet.review.active import STRATEGIES, cold_start, next_batch
from hetnet.review.doubts import doubtful_rows, label_doubts
from hetnet.review.log import DecisionLog, Entry, log_beside
from hetnet.review.planner import Forecast, Plan
from hetnet.review.quality import TDP, TDP_VARIANTS
from hetnet.review.queues import QUEUES
from hetnet.review.report import report_html
from hetnet.review.review import Item, Progress, Review
from hetnet.review.selective import AugmentHard, BestPerEntity
from hetnet.review.sheets import read_sheet, write_sheet
from hetnet.review.training import train_again, with_decisions

__all__ = [
    "QUEUES",
    "STRATEGIES",
    "TDP",
    "TDP_VARIANTS",
    "AugmentHard",
    "BestPerEntity",
    "DecisionLog",
    "Entry",
    "Forecast",
    "Item",
    "Plan",
    "Progress",
    "Review",
    "cold_start",
    "doubtful_rows",
    "label_doubts",
    "log_beside",
    "next_batch",
    "read_sheet",
    "report_html",
    "train_again",
    "with_decisions",
    "write_sheet",
]
