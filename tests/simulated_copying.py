"""A simulated class for chapter 04, in which some students copy.

Those who work alone are alike as real ones are. Their code starts from the model answer or the
audit's banks, of which the first few are by far the likeliest. Their comments and prose are put
together from the same stock phrases, again with favourites, and some quote the question.
"""

import ast
import random
import re
from dataclasses import dataclass, replace

from course_cli.audit.bank import load_banks
from course_cli.audit.mutants import mutants

# What a copier does. The first five are planted twice each.
WAYS = ("verbatim", "renamed", "disguised", "prose only", "code only")
HARDEST = "bare code"

NAMES = [
    "p",
    "z",
    "m",
    "res",
    "val",
    "out",
    "tmp",
    "est",
    "err",
    "rate",
    "width",
    "half",
    "lo",
    "hi",
    "a",
    "b",
    "c",
    "k",
    "q",
    "t",
    "value",
    "result",
    "x1",
    "x2",
]
COMMENTS = [
    "{compute|calculate|get|find|work out} the {sample error|error rate|estimate} {first|from the counts|}",
    "{get|find|look up|compute} {the z value|z|the critical value} {for the confidence level|from the normal distribution|with ppf}",
    "{use|apply|this is|just} the formula {from the lesson|from above|from the notes|in the text}",
    "return {the result|the answer|both ends|it} {as asked|at the end|to the caller|}",
    "{not sure|unsure|no idea|I wonder} {if|whether} this is {right|correct|what they want} {but it passes|but it runs||so check later}",
    "{TODO|note|NB} {check|test|fix|think about} {the edge cases|n = 0|the rounding|this part} {later|again|tomorrow|}",
    "{two|both} {tails|sides} so {we|I|you} {need|take|use} half of {alpha|the risk|what is left}",
]
SENTENCES = [
    "{The report|The draft|The manager|This claim|It} {is wrong|is misleading|is not correct|makes a mistake|goes too far} {because|since|as} {it uses|it relies on|they used|it comes from} the Wald {interval|formula|method|approximation}{, which|, and this| that} {collapses|breaks down|fails|has zero width|gives a margin of zero} {when there are no errors|when the sample error is 0|at zero errors|if no errors are seen|for such a small sample}.",
    "{Seeing|Getting|Observing|Having|Making} {no|zero|0} errors {on|in|out of} {50|only 50|just 50|fifty} {flights|test flights|samples|rows} {does not mean|doesn't prove|does not show|is no proof} {that the true error is|the error rate is|that the real error is|the model's error is} {0|zero|exactly zero|under 1%}.",
    "{Using|With|By|According to|If we use} {the rule of three|the Wilson interval|Clopper-Pearson|an exact interval|a better interval}, {the true error|the error rate|the real error|it} {could be|may be|might still be|can be} {as high as|up to|as large as|anything up to} {about|roughly|around||approximately} {6%|7%|7.1%|5.8%|0.06|3/50}{ with 95% confidence|| at the 95% level|, far above the target}.",
    "{So|Therefore|This means|Thus|Hence} {we cannot|we can't|the test does not|you can not|nobody can} {say|conclude|claim|show|be sure} that the {target|1% target|goal|requirement} {is met|has been met|was reached|holds}{| yet| from this test| with so little data}.",
    "{To show|To prove|To be 95% sure|In order to show|To demonstrate} {that the error is|it is|that the true error is|an error} {under|below|less than} 1%, {we would need|we need|they need|it would take|you should collect} {about|at least|around|roughly|} {300|299|380|368|3000} {flights|test flights|random flights|samples|rows} {with no errors|without a single error|with zero errors|all correct|and no mistakes}.",
    "{A model|Even a model|A classifier} with {a true error of|an error rate of|an error of} {3%|2%|5%|4%} {would|could|will} {pass this test|get all 50 right|make no errors} {quite often|by luck|one time in five|fairly often|by chance}.",
    "{I would|We should|My advice is to|The team should} {collect more data|run a bigger test|label more flights|rewrite the report} {before|and only then think of} {releasing|shipping|trusting|deploying} {the model|it|anything}.",
]
QUOTE = 'The report says "Its error rate is therefore 0% ± 0%, so we are 95% sure that it meets our target of under 1%."'
FILLERS = [
    "really",
    "actually",
    "clearly",
    "simply",
    "basically",
    "also",
    "just",
    "here",
    "still",
    "indeed",
]


@dataclass(frozen=True)
class Written:
    text: str
    is_wrong: bool = False


def favourite(chance, options):
    return chance.choices(options, [1 / rank for rank in range(1, len(options) + 1)])[0]


def phrase(chance, pattern):
    filled = re.sub(r"\{(.*?)\}", lambda m: favourite(chance, m[1].split("|")), pattern)
    return " ".join(filled.split())


def reworded(chance, text, share):
    """Drop, mistype or pad a share of the words."""
    words = []
    for word in text.split():
        changes = [[], [word[:-2] + word[:-3:-1]], [chance.choice(FILLERS), word]]
        words += chance.choice(changes) if chance.random() < share else [word]
    return " ".join(words)


def renamed(chance, code, share):
    nodes = list(ast.walk(ast.parse(code)))
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    own = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    own -= {n.arg for n in nodes if isinstance(n, ast.keyword | ast.arg)}
    free = [name for name in NAMES if name not in used]
    for name, new in zip(sorted(own), chance.sample(free, len(free)), strict=False):
        if chance.random() < share:
            code = re.sub(rf"(?<![.\w\"']){name}\b", new, code)
    return code


def in_own_style(chance, code):
    tree = ast.parse(code)
    for node in ast.walk(tree):
        is_product = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
        if is_product and chance.random() < 0.15:
            node.left, node.right = node.right, node.left
    body = tree.body[-1].body
    if isinstance(body[-1], ast.Return) and chance.random() < 0.3:
        body[-1:] = ast.parse(f"answer = {ast.unparse(body[-1].value)}\nreturn answer").body
    return renamed(chance, ast.unparse(tree), 0.7)


def commented(chance, code, how_often):
    lines = []
    for line in code.splitlines():
        if line.startswith("    ") and '"""' not in line and chance.random() < how_often:
            lines.append(
                f"    # {reworded(chance, phrase(chance, favourite(chance, COMMENTS)), 0.04)}"
            )
        lines.append(line)
    return "\n".join(lines)


def essay(chance):
    sentences = [
        s
        for s, p in zip(SENTENCES, (0.8, 0.6, 0.9, 0.5, 0.9, 0.2, 0.2), strict=True)
        if chance.random() < p
    ]
    text = " ".join(phrase(chance, sentence) for sentence in sentences or SENTENCES[:1])
    return f"{QUOTE} " * (chance.random() < 0.15) + reworded(chance, text, 0.04)


class Simulation:
    def __init__(self, chapter):
        self.chapter, self._answers, banks = chapter, {}, load_banks(chapter)
        for exercise in chapter.exercises:
            if not exercise.by_hand and not exercise.options:
                bank, model = banks[min(exercise.targets)], exercise.cell.source
                slips = [
                    code for name, code in mutants(model, []).items() if name not in bank.equivalent
                ]
                right, wrong = (
                    [sample.source for sample in kind] for kind in (bank.right, bank.wrong)
                )
                self._answers[exercise.id] = [model, *right], wrong, slips

    def _choices(self, chance, exercise, weakness):
        function = ast.parse(exercise.cell.source).body[0]
        key = ast.literal_eval(function.body[-1].value)
        picks = {
            item: favourite(chance, [option for option in exercise.options if option != right])
            if chance.random() < weakness * (0.8 if item in "CF" else 0.3)
            else right
            for item, right in key.items()
        }
        return Written(f"def {function.name}():\n    return {picks}", picks != key)

    def alone(self, chance):
        """Weak students go wrong everywhere, and so have more mistakes in common."""
        weakness, talk, work = chance.betavariate(2, 4), chance.choice([0, 0, 0.15, 0.4]), {}
        for exercise in self.chapter.exercises:
            if chance.random() < weakness / 8:
                continue
            if exercise.by_hand:
                work[exercise.id] = Written(essay(chance))
            elif exercise.options:
                work[exercise.id] = self._choices(chance, exercise, weakness)
            else:
                right, wrong, slips = self._answers[exercise.id]
                is_wrong = chance.random() < weakness
                code = favourite(chance, wrong if is_wrong else right)
                if is_wrong and chance.random() < 0.3:
                    code = chance.choice(slips)
                work[exercise.id] = Written(
                    commented(chance, in_own_style(chance, code), talk), is_wrong
                )
        return work

    def copied(self, chance, source, own, way):
        work = dict(own)
        for exercise in self.chapter.exercises:
            if (taken := source.get(exercise.id)) is None:
                continue
            text = taken.text
            if exercise.by_hand:
                if way in ("code only", HARDEST):
                    continue
                text = reworded(chance, text, {"disguised": 0.1, "prose only": 0.05}.get(way, 0))
            elif way == "prose only":
                continue
            elif way != "verbatim":
                text = renamed(chance, text, 1)
                if way in ("disguised", HARDEST):
                    text = ast.unparse(ast.parse(text))
            work[exercise.id] = replace(taken, text=text)
        return work

    def _is_worth_planting(self, source, way):
        """A copy of short right answers alone can't be told from honest work, by anyone."""
        code = [source[id] for id in self._answers if id in source]
        if way in ("code only", HARDEST):
            return (
                sum(answer.is_wrong + ("#" in answer.text and way != HARDEST) for answer in code)
                >= 3
            )
        return any(e.by_hand and e.id in source for e in self.chapter.exercises)

    def a_class(self, seed, size, ways=WAYS * 2):
        """Return each student's work, and how each planted pair came about."""
        chance = random.Random(seed)
        works = {f"s{number:04}": self.alone(chance) for number in range(size)}
        free, planted = chance.sample(sorted(works), size), {}
        for way in ways:
            source = next(name for name in free if self._is_worth_planting(works[name], way))
            free.remove(source)
            copier = free.pop()
            works[copier] = self.copied(chance, works[source], works[copier], way)
            planted[frozenset((source, copier))] = way
        return works, planted

    def notebook(self, work):
        return self.chapter.with_answers({id: answer.text for id, answer in work.items()})

    def scripts(self, works):
        """Skip the grading, and take the banks' word for what is wrong."""
        from course_cli.grading.copying.texts import Script, Text

        prose = {exercise.id for exercise in self.chapter.exercises if exercise.by_hand}
        return [
            Script(
                name,
                name,
                {
                    id: Text(prose=a.text) if id in prose else Text(a.text, "", a.is_wrong)
                    for id, a in work.items()
                },
            )
            for name, work in works.items()
        ]
