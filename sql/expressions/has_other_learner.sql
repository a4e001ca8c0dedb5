-- An expression over a row of models: whether it was learnt under other settings, or by another version.
(learner is distinct from $parser or learner_version is distinct from $version)
