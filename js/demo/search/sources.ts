// The two places that a model's files come from.

/** Gives one of a model's files. */
export type Source = (file: string) => Promise<Blob>;

/** The total is 0 where the server does not tell it. */
export type OnBytes = (file: string, received: number, total: number) => void;

export function fromHuggingFace(model: string, onBytes: OnBytes): Source {
  return async (file) => {
    if (!/^\w[\w.-]*(\/\w[\w.-]*)?$/.test(model)) {
      throw new Error(`"${model}" is not a model's name, which has the form owner/model`);
    }
    const response = await fetch(`https://huggingface.co/${model}/resolve/main/${file}`).catch(
      (cause: unknown) => {
        throw new Error("huggingface.co cannot be reached", { cause });
      },
    );
    if (!response.ok || !response.body) {
      throw new Error(`huggingface.co answered ${String(response.status)} for ${model}'s ${file}`);
    }
    const total = Number(response.headers.get("content-length"));
    let received = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, stream) {
        received += chunk.length;
        onBytes(file, received, total);
        stream.enqueue(chunk);
      },
    });
    return new Response(response.body.pipeThrough(counter)).blob();
  };
}

export function fromFolder(files: File[]): Source {
  // Subfolders have files of the same names, such as 1_Pooling/config.json.
  const topLevel = files.filter((file) => file.webkitRelativePath.split("/").length <= 2);
  return (name) => {
    const found = topLevel.find((file) => file.name === name);
    return found ? Promise.resolve(found) : Promise.reject(new Error(`the folder has no ${name}`));
  };
}
