"""Which answers to check, and what people made of them."""

from hetnet.review.active import next_batch
from hetnet.review.comparison import compare_certainty, compare_predictors
from hetnet.review.log import DecisionLog, Entry
from hetnet.review.planner import Forecast, Plan
from hetnet.review.quality import TDP
from hetnet.review.queues import Item, Progress
from hetnet.review.report import report_html
from hetnet.review.review import Review
from hetnet.review.selective import AugmentHard, BestPerEntity
from hetnet.review.sheet_export import export_sheet
from hetnet.review.sheet_import import import_sheet
from hetnet.review.training import train_again

__all__ = [
    "TDP",
    "AugmentHard",
    "BestPerEntity",
    "DecisionLog",
    "Entry",
    "Forecast",
    "Item",
    "Plan",
    "Progress",
    "Review",
    "compare_certainty",
    "compare_predictors",
    "export_sheet",
    "import_sheet",
    "next_batch",
    "report_html",
    "train_again",
]
