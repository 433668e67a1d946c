"""Field sheets: the questions that could change the advice, on paper or in a workbook."""
