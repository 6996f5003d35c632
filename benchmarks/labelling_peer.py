"""Raw files to labels with TfidfVectorizer and LinearSVC. No evipath code runs here."""

import csv
import sys
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from benchmarks.counting_peer import READERS


def main(name: str, folder: str, output: str) -> None:
    texts = list(READERS[name](Path(folder)))
    matrix = TfidfVectorizer(sublinear_tf=True, stop_words="english").fit_transform(
        text.text for text in texts
    )
    known = [at for at, text in enumerate(texts) if text.labels]
    labels = [texts[at].labels for at in known]
    if max(map(len, labels)) == 1:
        predicted = LinearSVC(C=0.3).fit(matrix[known], np.ravel(labels)).predict(matrix)
    else:
        from sklearn.multiclass import OneVsRestClassifier
        from sklearn.preprocessing import MultiLabelBinarizer

        names = MultiLabelBinarizer().fit(labels)
        model = OneVsRestClassifier(LinearSVC(C=0.3)).fit(matrix[known], names.transform(labels))
        predicted = map(";".join, names.inverse_transform(model.predict(matrix)))
    with open(output, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(zip((text.id for text in texts), predicted, strict=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
