"""Arrays in, arrays out: features, similarity, propagation, the stacked SVM, consensus and selection."""
