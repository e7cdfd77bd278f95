/** Functions of `torch` that create a tensor on the default device unless they get `device=`. */
export const TENSOR_FACTORY =
  /^torch\.(?:zeros|ones|empty|full|eye|arange|linspace|logspace|rand|randn|randint|randperm|tensor|as_tensor|tri[lu]_indices|\w{1,10}_window)$/;

/** Functions that create a CPU tensor, and to which `device=` cannot be added. */
export const CPU_CONSTRUCTOR =
  /^torch\.(?:from_numpy|(?:Float|Double|Half|Long|Int|Bool|Byte)?Tensor)$|\.generate_square_subsequent_mask$/;

/** Functions, methods and attributes whose result is a Python value and has no device. */
export const HOST_VALUE =
  /^(?:size|shape|ndim|dim|numel|item|tolist|len|range|device|dtype|is_cuda|training|finfo|isinstance)$/;

/** Tensor methods whose tensor arguments must be on the device of the receiver. */
export const SAME_DEVICE_METHOD =
  /^(?:add|sub|mul|div|eq|ne|lt|le|gt|ge|matmul|mm|bmm|dot|masked_fill|masked_select|gather|scatter|scatter_add|index_select|index_add|where|lerp|logical_and|logical_or)_?$/;

/** Functions of `torch` and `torch.nn.functional` whose tensor arguments must be on one device. */
export const SAME_DEVICE_FUNCTION =
  /^torch\.(?:cat|concat|[hv]?stack|where|matmul|b?mm|einsum|gather|add|sub|mul|div|eq|cdist|autograd\.grad|maximum|minimum|nn\.functional\.(?!ctc_loss)\w+)$/;

/** Layers of `torch.nn` that have neither parameters nor buffers. */
export const STATELESS_LAYER =
  /Pool|Dropout|Pad|Shuffle|^(?:ReLU6?|LeakyReLU|[GS]?ELU|SiLU|Mish|Tanh|Sigmoid|(?:Log)?Soft\w+|Flatten|Unflatten|Identity|Upsample|CosineSimilarity)$/;

/** Library calls that create a model on the CPU. */
export const MODEL_CONSTRUCTOR =
  /^(?:torch\.nn\.(?!Parameter|functional|utils|init)[A-Z]|torchvision\.models\.|torchmetrics\.(?:\w+\.)?[A-Z]|timm\.create_model|torch\.hub\.load|segmentation_models_pytorch\.[A-Z]|torch_geometric\.nn\.[A-Z]|transformers\.\w*(?:Model|For[A-Z]))/;

/** Calls that move the models among their arguments to the accelerator. */
export const MODEL_PLACING_CALL =
  /^(?:prepare|prepare_model|setup|setup_module|initialize|fit|dispatch_model|FullyShardedDataParallel|\w*Trainer)$/;

/** Methods of a `LightningModule` whose batch is on the module's device already. */
export const LIGHTNING_STEP = /^(?:training|validation|test|predict)_step$/;
