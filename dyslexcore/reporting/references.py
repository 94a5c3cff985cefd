"""The works that our texts cite, as BibTeX."""

import re
from typing import NamedTuple


class Work(NamedTuple):
    """`cited` is the authors as a text names them. `details` are further BibTeX fields."""

    key: str
    cited: str
    year: int
    author: str
    title: str
    details: dict[str, str]

    def is_cited_in(self, text: str) -> bool:
        return bool(re.search(rf"\b{re.escape(self.cited)}(?: \(|,? ){self.year}\b", text))

    def entry(self) -> str:
        fields = {"author": self.author, "title": self.title, "year": self.year} | self.details
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
        return f"@{'article' if 'journal' in fields else 'inproceedings'}{{{self.key},\n{lines}}}\n"


WORKS = (
    Work(
        "bjornsdottir2023",
        "Björnsdóttir et al.",
        2023,
        r"Bj{\"o}rnsd{\'o}ttir, Marina and Hollenstein, Nora and Barrett, Maria",
        "Dyslexia Prediction from Natural Reading of {Danish} Texts",
        {
            "booktitle": "Proceedings of the 24th Nordic Conference on Computational Linguistics",
            "url": "https://aclanthology.org/2023.nodalida-1.7",
        },
    ),
    Work(
        "collins2024",
        "Collins et al.",
        2024,
        "Collins, Gary S. and Moons, Karel G. M. and Dhiman, Paula and others",
        "{TRIPOD+AI} Statement: Updated Guidance for Reporting Clinical Prediction Models That "
        "Use Regression or Machine Learning Methods",
        {"journal": "BMJ", "volume": "385", "pages": "e078378", "doi": "10.1136/bmj-2023-078378"},
    ),
    Work(
        "glandorf2021",
        "Glandorf and Schroeder",
        2021,
        "Glandorf, Dominik and Schroeder, Sascha",
        "Slice: An Algorithm to Assign Fixations in Multi-Line Texts",
        {
            "journal": "Procedia Computer Science",
            "volume": "192",
            "pages": "2971--2979",
            "doi": "10.1016/j.procs.2021.09.069",
        },
    ),
    Work(
        "haller2022",
        "Haller et al.",
        2022,
        r"Haller, Patrick and S{\"a}uberli, Andreas and Kiener, Sarah and Pan, Jinger and "
        r"Yan, Ming and J{\"a}ger, Lena",
        "Eye-Tracking Based Classification of {Mandarin Chinese} Readers with and without "
        "Dyslexia Using Neural Sequence Models",
        {
            "booktitle": "Proceedings of the Workshop on Text Simplification, Accessibility, and "
            "Readability (TSAR-2022)",
            "pages": "111--118",
            "url": "https://aclanthology.org/2022.tsar-1.10",
        },
    ),
    Work(
        "hollenstein2022",
        "Hollenstein et al.",
        2022,
        r"Hollenstein, Nora and Barrett, Maria and Bj{\"o}rnsd{\'o}ttir, Marina",
        "The {Copenhagen} Corpus of Eye Tracking Recordings from Natural Reading of {Danish} Texts",
        {
            "booktitle": "Proceedings of the Thirteenth Language Resources and Evaluation "
            "Conference",
            "pages": "1712--1720",
            "url": "https://aclanthology.org/2022.lrec-1.182",
        },
    ),
    Work(
        "krakowczyk2023",
        "Krakowczyk et al.",
        2023,
        "Krakowczyk, Daniel G. and Reich, David R. and Chwastek, Jakob and Jakobi, Deborah N. and "
        r"Prasse, Paul and S{\"u}ss, Assunta and Turuta, Oleksii and Kasprowski, Pawe{\l} and "
        r"J{\"a}ger, Lena A.",
        "{pymovements}: A {Python} Package for Eye Movement Data Processing",
        {
            "booktitle": "2023 Symposium on Eye Tracking Research and Applications",
            "doi": "10.1145/3588015.3590134",
        },
    ),
    Work(
        "lundberg2017",
        "Lundberg and Lee",
        2017,
        "Lundberg, Scott M. and Lee, Su-In",
        "A Unified Approach to Interpreting Model Predictions",
        {
            "booktitle": "Advances in Neural Information Processing Systems",
            "volume": "30",
            "pages": "4765--4774",
        },
    ),
    Work(
        "nadeau2003",
        "Nadeau and Bengio",
        2003,
        "Nadeau, Claude and Bengio, Yoshua",
        "Inference for the Generalization Error",
        {
            "journal": "Machine Learning",
            "volume": "52",
            "number": "3",
            "pages": "239--281",
            "doi": "10.1023/A:1024068626366",
        },
    ),
    Work(
        "salvucci2000",
        "Salvucci and Goldberg",
        2000,
        "Salvucci, Dario D. and Goldberg, Joseph H.",
        "Identifying Fixations and Saccades in Eye-Tracking Protocols",
        {
            "booktitle": "Proceedings of the 2000 Symposium on Eye Tracking Research and "
            "Applications",
            "pages": "71--78",
            "doi": "10.1145/355017.355028",
        },
    ),
    Work(
        "sedmidubsky2024",
        "Sedmidubsky et al.",
        2024,
        "Sedmidubsky, Jan and Dostalova, Nicol and Svaricek, Roman and Culemann, Wolf",
        "{ETDD70}: Eye-Tracking Dataset for Classification of Dyslexia Using {AI}-Based Methods",
        {
            "booktitle": "Proceedings of the 17th International Conference on Similarity Search "
            "and Applications (SISAP)",
            "publisher": "Springer",
        },
    ),
    Work(
        "sigrist2022",
        "Sigrist",
        2022,
        "Sigrist, Fabio",
        "{Gaussian} Process Boosting",
        {
            "journal": "Journal of Machine Learning Research",
            "volume": "23",
            "number": "232",
            "pages": "1--46",
        },
    ),
    Work(
        "sundararajan2017",
        "Sundararajan et al.",
        2017,
        "Sundararajan, Mukund and Taly, Ankur and Yan, Qiqi",
        "Axiomatic Attribution for Deep Networks",
        {
            "booktitle": "Proceedings of the 34th International Conference on Machine Learning",
            "pages": "3319--3328",
        },
    ),
)


def bibtex(text: str) -> str:
    """Return the entries of the works that a text cites, as "Name (2022)" or "(Name, 2022)"."""
    unwrapped = " ".join(text.split())
    return "\n".join(work.entry() for work in WORKS if work.is_cited_in(unwrapped))
