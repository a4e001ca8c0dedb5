-- In how many of a SimHash's 64 bits two texts that are alike may differ. Unrelated texts differ in about 32.
12
