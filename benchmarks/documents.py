"""Extraction against bare pypdfium2, and the cost of choosing pages and checking quotations.

python -m benchmarks.documents [PDF]     with a PDF, its pages are repeated in place of generated ones
"""

import argparse
import asyncio
import io
import random
import string
import time
import tracemalloc

import pypdfium2

from council_tui.documents.choosing import excerpt
from council_tui.documents.document import Document
from council_tui.documents.loading import load_bytes
from council_tui.documents.quotations import check_quotations
from tests.documents.pdfs import make_pdf

MOST_TIMES_BARE = 1.5


def generated(count):
    chance = random.Random(count)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 9))) for _ in range(5000)]
    words += [str(number / 4) for number in range(150)]
    return ["\n".join(" ".join(chance.choices(words, k=11)) for _ in range(55)) for _ in range(count)]


def repeated(path, count):
    source, copy, file = pypdfium2.PdfDocument(path), pypdfium2.PdfDocument.new(), io.BytesIO()
    copy.import_pages(source, [number % len(source) for number in range(count)])
    copy.save(file)
    copy.close()
    source.close()
    return file.getvalue()


def bare(data):
    pdf, pages = pypdfium2.PdfDocument(data), []
    for page in pdf:
        pages.append(page.get_textpage().get_text_range())
        page.close()
    pdf.close()
    return pages


def ours(data):
    return asyncio.run(load_bytes("paper.pdf", data))


def cpu_ms(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return (time.process_time() - start) * 1000


def extraction(path):
    """Whether every size met the target."""
    print("pages  bare ms  ours ms  ratio  ms a page  Python peak, KB a page")
    ratios = []
    for count in (20, 200):
        data = repeated(path, count) if path else make_pdf(*generated(count))
        runs = [(cpu_ms(bare, data), cpu_ms(ours, data)) for _ in range(5)]
        floor, cost = map(min, zip(*runs, strict=True))
        tracemalloc.start()
        ours(data)
        peak = tracemalloc.get_traced_memory()[1] / 1024
        tracemalloc.stop()
        ratios.append(cost / floor)
        print(
            f"{count:5} {floor:8.0f} {cost:8.0f} {ratios[-1]:6.2f} {cost / count:10.2f} {peak / count:8.1f}"
        )
    return max(ratios) <= MOST_TIMES_BARE


def choosing_and_checking():
    print("\npages  first excerpt  again  new question  first 10 quotations  again (ms)")
    excerpt([Document("imports", tuple(generated(5)))], "", 2000)
    for count in (20, 200, 2000):
        documents = [Document("paper.pdf", tuple(generated(count)))]
        lines = documents[0].pages[count // 2].splitlines()
        # The slow cases: half cite the wrong page, and half are nowhere.
        answer = " ".join(f'"{line}" (p. 1) "{line} never" (p. 1)' for line in lines[:5])
        choosing = [cpu_ms(excerpt, documents, question, 8000) for question in (lines[0], lines[0], lines[1])]
        checking = [cpu_ms(check_quotations, answer, documents) for _ in range(2)]
        print("{:5} {:14.0f} {:6.0f} {:13.0f} {:20.0f} {:6.0f}".format(count, *choosing, *checking))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdf", nargs="?")
    met = extraction(parser.parse_args().pdf)
    choosing_and_checking()
    raise SystemExit(0 if met else f"Extraction took over {MOST_TIMES_BARE} times bare pypdfium2.")
