"""From Label Studio tasks to a data set. Exports and training share every rule here.

dataset = build_dataset(tasks, schema, DatasetOptions(adjudicator="ada@example.org"))
train = [document for document in dataset.documents if document.split == "train"]
write_dataset(dataset, "parquet", "corpus/")
"""

from arguendo_exports.dataset.building import Dataset, build_dataset
from arguendo_exports.dataset.from_files import read_dataset
from arguendo_exports.dataset.publishing import write_dataset
from arguendo_exports.options import DatasetOptions

__all__ = ["Dataset", "DatasetOptions", "build_dataset", "read_dataset", "write_dataset"]
