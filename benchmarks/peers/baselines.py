"""The folds of a table, and what scikit-learn predicts on them: baselines TABLE KIND

KIND is `category`, `number` or `stands`. A TABLE that does not exist is first written from the
data set of that name which comes with scikit-learn.
"""

import json
import sys
from pathlib import Path

import pandas as pd
from sklearn import datasets
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import PredefinedSplit, StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from benchmarks.peers.forest import create_encoder, read_table

SITE = ["SubGroup", "FertilityClass", "SoilType", "DrainageState"]
GROWTH = ["DevelopmentClass", "MainTreeSpecies"]


def write_bundled(path, numeric):
    table = getattr(datasets, f"load_{path.stem}")(as_frame=True).frame
    if not numeric:
        table["target"] = "class_" + table["target"].astype(str)
    table.to_csv(path, index=False)


def main(path, kind):
    numeric = kind == "number"
    if not path.exists():
        write_bundled(path, numeric)
    table = read_table(path)
    inputs, outcomes = table.iloc[:, :-1], table.iloc[:, -1].to_numpy()
    if kind == "stands":
        inputs = table[SITE + GROWTH].astype(str).join(table.loc[:, "MeanAge":"VolumeGrowth"])
        folds, scaler, trees = list(PredefinedSplit(table["block"]).split()), MinMaxScaler, 200
    else:
        strata = pd.qcut(outcomes, 5).codes if numeric else outcomes
        folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(inputs, strata))
        scaler, trees = StandardScaler, 100
    nearest = KNeighborsRegressor if numeric else KNeighborsClassifier
    forest = RandomForestRegressor if numeric else RandomForestClassifier
    models = {
        "constant": DummyRegressor(strategy="median") if numeric else DummyClassifier(),
        "5-NN": nearest(5, algorithm="brute"),
        "forest": forest(trees, random_state=0),
    }
    predicted = {
        name: cross_val_predict(
            make_pipeline(create_encoder(inputs, scaler), model), inputs, outcomes, cv=folds
        ).tolist()
        for name, model in models.items()
    }
    print(json.dumps({"folds": [held.tolist() for _, held in folds], "predicted": predicted}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
