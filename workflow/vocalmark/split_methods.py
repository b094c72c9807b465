"""What the split methods have in common, for the code that plans them and the code that scores them."""

POOLED_BY_REPEAT = ("kfold", "leave_one_out")  # each repeat tests every child once
CROSS_VALIDATED = (*POOLED_BY_REPEAT, "nested")  # a child who is tested in one fit is trained on in another
FEWEST_PER_FOLD = 3  # children, for a permutation test to shuffle within a k-fold's test folds
