"""Which answers to check, and what people made of them."""

from hetnet.review.active import STRATEGIES, cold_start, next_batch
from hetnet.review.comparison import compare_certainty, compare_predictors
from hetnet.review.doubts import doubtful_rows
from hetnet.review.items import Item
from hetnet.review.log import DecisionLog, Entry, log_beside
from hetnet.review.planner import ChecksNeeded, Forecast, Plan
from hetnet.review.progress import Progress
from hetnet.review.quality import TDP, TDP_VARIANTS, text_predictors
from hetnet.review.report import report_html
from hetnet.review.review import Review
from hetnet.review.selective import AugmentHard, BestPerEntity
from hetnet.review.sheet_export import export_sheet
from hetnet.review.sheet_import import import_sheet
from hetnet.review.training import train_again, with_decisions

__all__ = [
    "STRATEGIES",
    "TDP",
    "TDP_VARIANTS",
    "AugmentHard",
    "BestPerEntity",
    "ChecksNeeded",
    "DecisionLog",
    "Entry",
    "Forecast",
    "Item",
    "Plan",
    "Progress",
    "Review",
    "cold_start",
    "compare_certainty",
    "compare_predictors",
    "doubtful_rows",
    "export_sheet",
    "import_sheet",
    "log_beside",
    "next_batch",
    "report_html",
    "text_predictors",
    "train_again",
    "with_decisions",
]
