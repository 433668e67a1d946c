"""`casuist test`: the rule tests that an expert writes in *.test.yaml files."""
