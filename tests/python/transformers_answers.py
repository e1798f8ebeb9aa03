"""What transformers makes of some text. It runs in the oracle's environment, and prints JSON."""

import json
import sys

import torch
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer


def embed(name, texts):
    inputs = AutoTokenizer.from_pretrained(name)(texts, padding=True, return_tensors="pt")
    states = AutoModel.from_pretrained(name)(**inputs).last_hidden_state
    total = (states * inputs["attention_mask"][..., None]).sum(1)
    return torch.nn.functional.normalize(total).tolist()


def generate(name, prompt, steps):
    inputs = AutoTokenizer.from_pretrained(name)(prompt, return_tensors="pt")
    model = AutoModelForCausalLM.from_pretrained(name)
    tokens = model.generate(**inputs, do_sample=False, max_new_tokens=steps)
    return tokens[0, inputs["input_ids"].shape[1] :].tolist()


if __name__ == "__main__":
    tasks = {"embed": embed, "generate": generate}
    with torch.no_grad():
        answers = {task: tasks[task](*given) for task, given in json.load(sys.stdin).items()}
    print(json.dumps(answers))
