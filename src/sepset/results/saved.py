from sepset.run.load import load as load
