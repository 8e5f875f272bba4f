import sys
from pathlib import Path

# The evaluator and the program generator lie beside the tests that share them.
sys.path.insert(0, str(Path(__file__).parent))
