"""The baseline: the same checkpoints in plain transformers and peft, float32, one task a call."""

import tempfile
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import torch
import transformers
from peft import LoraConfig, PeftModel, get_peft_model

from arguendo import ModelSettings, Text
from arguendo.models.adapter import AdapterFiles
from arguendo.models.generator import Prompt, Request
from arguendo.models.local_generator import MIN_P

Edge = tuple[str, str]  # A claim and its parent.


class PlainEncoders:
    """Does the forward passes alone, and none of the decoding that Arguendo's times include."""

    def __init__(self, settings: ModelSettings, device: torch.device) -> None:
        self.device = device
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(settings.encoder)
        self.models = {
            task: load_in_plain_peft(settings.starters / task, settings.encoder).to(device)
            for task in ("spans", "relations", "stance", "specificity")
        }

    def edges(self, edges: Sequence[Edge]) -> None:
        for claim, parent in edges:
            self._run("stance", [claim], [parent])
            self._run("specificity", [claim, parent], [parent, claim])

    def texts(self, texts: Sequence[Text]) -> None:
        for text in texts:
            for task in ("spans", "relations"):
                self._run(task, [text.text])

    @torch.no_grad()
    def _run(self, task: str, *texts: list[str]) -> None:
        inputs = self.tokenizer(*texts, padding=True, return_tensors="pt").to(self.device)
        self.models[task](**inputs).logits.cpu()


class PlainGenerator:
    """One `generate` for each question, which draws all of that question's samples."""

    def __init__(self, name: str, device: torch.device) -> None:
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        auto_class = transformers.AutoModelForCausalLM
        self.model = auto_class.from_pretrained(name, dtype=torch.float32).to(device)
        pieces = self.tokenizer.batch_decode([[token] for token in range(len(self.tokenizer))])
        self.ends = [self.tokenizer.eos_token_id, *(n for n, p in enumerate(pieces) if "\n" in p)]

    def complete(
        self, prompt: Prompt, requests: Sequence[Request], adapter: Path | None = None
    ) -> list[str]:
        answers = []
        for question, samples in groupby(requests, lambda request: request.question):
            inputs = self.tokenizer.apply_chat_template(
                prompt.messages(question),
                add_generation_prompt=True,
                enable_thinking=False,
                return_tensors="pt",
            ).to(self.model.device)
            rows = self.model.generate(
                **inputs,
                do_sample=True,
                temperature=prompt.temperature,
                top_k=0,
                top_p=1.0,
                use_cache=True,  # SmolLM3's config turns it off.
                min_p=MIN_P ** (1 / prompt.temperature),  # It applies after the temperature.
                max_new_tokens=prompt.max_tokens,
                num_return_sequences=len(list(samples)),
                eos_token_id=self.ends,
                pad_token_id=self.ends[0],
            )
            for row in rows[:, inputs["input_ids"].shape[1] :].tolist():
                text = self.tokenizer.decode(row, skip_special_tokens=True).strip()
                answers.append(text if row[-1] in self.ends else "")
        return answers


class PlainTrainer:
    """A default `Trainer` but for its learning rate, on the NLI head and a new adapter."""

    def __init__(self, encoder: str, config: LoraConfig, device: torch.device) -> None:
        self.device = device
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
        auto_class = transformers.AutoModelForSequenceClassification
        base = auto_class.from_pretrained(encoder, dtype=torch.float32)
        rows = {label.lower(): row for row, label in base.config.id2label.items()}
        self.rows = {"pro": rows["entailment"], "con": rows["contradiction"]}
        self.model = get_peft_model(base, config).to(device)

    def train(self, stances: dict[Edge, str], epochs: int, learning_rate: float) -> None:
        examples = [
            {**self.tokenizer(*edge), "labels": self.rows[stance]}
            for edge, stance in stances.items()
        ]
        with tempfile.TemporaryDirectory() as scratch:
            arguments = transformers.TrainingArguments(
                scratch,
                num_train_epochs=epochs,
                learning_rate=learning_rate,
                use_cpu=self.device.type == "cpu",
                save_strategy="no",
                disable_tqdm=True,
            )
            transformers.Trainer(
                self.model, arguments, train_dataset=examples, processing_class=self.tokenizer
            ).train()

    @torch.no_grad()
    def accuracy(self, stances: dict[Edge, str]) -> float:
        self.model.eval()
        right = 0
        for edge, stance in stances.items():
            inputs = self.tokenizer(*edge, return_tensors="pt").to(self.device)
            right += int(self.model(**inputs).logits.argmax()) == self.rows[stance]
        return right / len(stances)


def load_in_plain_peft(folder: Path, encoder: str) -> Any:
    files = AdapterFiles.read(folder)
    by_token = files.config.task_type == "TOKEN_CLS"
    kind = "AutoModelForTokenClassification" if by_token else "AutoModelForSequenceClassification"
    base = getattr(transformers, kind).from_pretrained(
        encoder,
        num_labels=len(files.manifest.outputs),
        ignore_mismatched_sizes=True,
        dtype=torch.float32,
    )
    return PeftModel.from_pretrained(base, folder).eval()
