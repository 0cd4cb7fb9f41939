"""Parameter estimation for any model. Rules and word learners both use it.

The caller states a `Problem`: free parameters, and `scores` of the model's predictions.
`estimating` minimises it by `local_search` from several starts, repeats that for the folds and
bootstrap samples of `resampling`, and adds `marks` to doubtful estimates. `results` reports them.
"""
