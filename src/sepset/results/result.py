from sepset.run.result import Result as Result
