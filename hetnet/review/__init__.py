"""Which answers to check, and what people made of them."""

from ..core.exports import export_imports
from .active import next_batch as next_batch
from .comparison import (
    compare_certainty as compare_certainty,
    compare_predictors as compare_predictors,
)
from .counts import ClassCounts as ClassCounts, count_by_year as count_by_year
from .log import DecisionLog as DecisionLog, Entry as Entry
from .planner import Forecast as Forecast, Plan as Plan
from .quality import TDP as TDP
from .queues import Item as Item, Progress as Progress
from .report import report_html as report_html
from .review import Review as Review
from .screening import Screening as Screening
from .selective import AugmentHard as AugmentHard, BestPerEntity as BestPerEntity
from .sheet_export import export_sheet as export_sheet
from .sheet_import import import_sheet as import_sheet
from .training import train_again as train_again
from .versions import Conflict as Conflict

export_imports(globals())
