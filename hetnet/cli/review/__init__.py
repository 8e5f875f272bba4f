"""hetnet review"""

from hetnet.cli.review.decisions import check, log, results, retrain
from hetnet.cli.review.quality import measures, plan
from hetnet.cli.review.sheets import export, import_, start

HELP = """Check the least certain labels, and learn from the checks.

    \b
    Example:
      hetnet review library.hetnet
      hetnet review plan library.hetnet --target 0.97
    """
COMMANDS = check, plan, export, import_, results, retrain, log, start, measures
