from sepset.run.blanket import Blanket as Blanket
