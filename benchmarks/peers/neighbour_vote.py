"""What a user might write in place of `casuist decide`: find five neighbours, and let them vote.

Arguments: the cases, the outcome's column, the table to decide, and the file to write.
"""

import sys

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder

cases_path, outcome, table_path, output_path = sys.argv[1:]
cases, table = pd.read_csv(cases_path), pd.read_csv(table_path)
shared = [name for name in cases.columns if name in table.columns]
numbers = [name for name in shared if pd.api.types.is_numeric_dtype(cases[name])]
categories = [name for name in shared if name not in numbers]
encoding = make_column_transformer(
    (make_pipeline(SimpleImputer(), MinMaxScaler()), numbers),
    (OneHotEncoder(handle_unknown="ignore", sparse_output=False), categories),
)
model = make_pipeline(encoding, KNeighborsClassifier(5, algorithm="brute", n_jobs=-1))
table["decision"] = model.fit(cases[shared], cases[outcome]).predict(table[shared])
table.to_csv(output_path, index=False)
