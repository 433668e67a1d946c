"""What a user might write in place of `casuist decide`: FAISS finds five neighbours, which vote.

Arguments: the cases, the outcome's column, the table to decide, and the file to write.
"""

import sys

import faiss
import numpy as np
import polars as pl

cases_path, outcome, table_path, output_path = sys.argv[1:]
is_workbook = table_path.endswith(".xlsx")
cases, table = pl.read_csv(cases_path), (pl.read_excel if is_workbook else pl.read_csv)(table_path)
names = [name for name in cases.columns if name in table.columns]


def encode_rows(frame):
    columns = []
    for name in names:
        if (known := cases[name]).dtype.is_numeric():
            columns.append((pl.col(name) - known.min()) / (known.max() - known.min()))
        else:
            columns += [(pl.col(name) == value) * 0.5**0.5 for value in known.unique().sort()]
    vectors = frame.select(c.cast(pl.Float32).alias(str(i)) for i, c in enumerate(columns))
    return vectors.to_numpy(order="c")


index = faiss.IndexFlatL2((vectors := encode_rows(cases)).shape[1])
index.add(vectors)
_distances, nearest = index.search(encode_rows(table), 5)
labels, codes = np.unique(cases[outcome].to_numpy(), return_inverse=True)
votes = (codes[nearest][:, :, None] == np.arange(len(labels))).sum(axis=1)
table = table.with_columns(decision=pl.Series(labels.tolist()).gather(votes.argmax(axis=1)))
(table.write_excel if is_workbook else table.write_csv)(output_path)
