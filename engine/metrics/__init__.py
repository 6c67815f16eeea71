"""The measures of both papers, apart from any model. A measure that nothing defines is NaN; a ratio of 0 to 0 is 0."""
