"""Scikit-learn's forest on a table whose last column is the outcome: forest TABLE THREADS

Run as a script, it does what `casuist new` does: it reads the table and fits a model.
"""

import json
import sys

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def read_table(path):
    return pd.read_csv(path, keep_default_na=False, na_values=[""])


def create_encoder(inputs, scaler=StandardScaler):
    numbers = list(inputs.select_dtypes("number"))
    categories = [name for name in inputs if name not in numbers]
    return make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), scaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), categories),
    )


if __name__ == "__main__":
    table = read_table(sys.argv[1])
    inputs, jobs = table.iloc[:, :-1], int(sys.argv[2])
    forest = RandomForestClassifier(100, random_state=0, n_jobs=jobs)
    make_pipeline(create_encoder(inputs), forest).fit(inputs, table.iloc[:, -1])
    print(json.dumps(len(forest.estimators_)))
