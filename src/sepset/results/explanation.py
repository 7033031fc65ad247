from sepset.results.pairs import EdgeFrequency as EdgeFrequency
from sepset.results.pairs import RefusedArrow as RefusedArrow
