/** Returns the bytes that identify a `torch.save` archive whose pickle has the integer entries `values`. */
export function createArchive(values = {}, { isTruncated = false, hasOptimizer = true } = {}) {
  const encodeKey = (key) => `X${String.fromCharCode(key.length)}\0\0\0${key}q\x01`;
  const entries = Object.entries(values).map(
    ([key, value]) => `${encodeKey(key)}M${String.fromCharCode(value & 255, value >> 8)}`,
  );
  const pickle = `\x80\x02}${entries.join("")}${hasOptimizer ? encodeKey("optimizer_states") : ""}u.`;
  const endRecord = isTruncated ? "" : "PK\x05\x06".padEnd(22, "\0");
  return Buffer.from(`PK\x03\x04${pickle}PK\x03\x04${"\0".repeat(64)}${endRecord}`, "latin1");
}

/** Returns a safetensors file whose header declares 16 bytes of data, and which has `dataLength` bytes. */
export function createSafetensors(dataLength = 16) {
  const header = Buffer.from('{"weight":{"dtype":"F32","shape":[4],"data_offsets":[0,16]}}');
  const prefix = Buffer.alloc(8);
  prefix.writeBigUInt64LE(BigInt(header.length));
  return Buffer.concat([prefix, header, Buffer.alloc(dataLength)]);
}

/** Returns the files of a Transformers checkpoint. An entry of `overrides` replaces a file, or with null omits it. */
export function createTrainerCheckpoint(outputDirectory, step, overrides = {}) {
  const files = {
    "model.safetensors": createSafetensors(),
    "optimizer.pt": createArchive(),
    "trainer_state.json": JSON.stringify({ global_step: step, epoch: step / 10 }),
    ...overrides,
  };
  return Object.fromEntries(
    Object.entries(files)
      .filter(([, content]) => content !== null)
      .map(([name, content]) => [`${outputDirectory}/checkpoint-${step}/${name}`, content]),
  );
}
