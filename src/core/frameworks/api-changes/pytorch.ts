import { defineKeywords, defineNames, qualifyNames, type ApiChange, type Keywords } from "./api-change.ts";

const library = "PyTorch";
const SCHEDULERS = qualifyNames(
  "torch.optim.lr_scheduler",
  `ReduceLROnPlateau StepLR MultiStepLR ExponentialLR LambdaLR MultiplicativeLR ConstantLR LinearLR PolynomialLR
  CosineAnnealingLR CosineAnnealingWarmRestarts CyclicLR OneCycleLR SequentialLR LRScheduler _LRScheduler`,
);
const TRANSFORMS = "torchvision.transforms";

export const PYTORCH_CHANGES: ApiChange[] = [
  ...defineKeywords({ library, version: "2.7", callees: SCHEDULERS }, { verbose: null }),
  ...defineNames(
    { library, version: "1.9" },
    { "torch._six.container_abcs": "collections.abc", "torch._six.int_classes": "int" },
  ),
  ...defineNames(
    { library, version: "2.0", since: "1" },
    { "torch._six.inf": "math.inf", "torch._six.nan": "math.nan", "torch._six.string_classes": "str" },
  ),
  {
    type: "member",
    library,
    version: "1.13",
    name: "next",
    owner: /DataLoaderIter$/,
    example: "torch.utils.data.dataloader._SingleProcessDataLoaderIter",
    rewrite: (receiver) => `next(${receiver})`,
    replacesCall: true,
  },
  ...defineKeywords(
    {
      library: "torchvision",
      version: "0.14",
      since: "0.9",
      callees: qualifyNames(TRANSFORMS, "RandomAffine RandomRotation"),
    },
    { resample: (value): Keywords => (value ? { interpolation: value } : {}), fillcolor: "fill" },
  ),
  ...defineKeywords(
    {
      library: "torchvision",
      version: "0.14",
      since: "0.9",
      callees: qualifyNames("torchvision.utils", "make_grid save_image"),
    },
    { range: "value_range" },
  ),
  ...defineNames(
    { library: "torchvision", version: "0.11" },
    {
      [`${TRANSFORMS}.Scale`]: `${TRANSFORMS}.Resize`,
      [`${TRANSFORMS}.RandomSizedCrop`]: `${TRANSFORMS}.RandomResizedCrop`,
      "torchvision.models.utils.load_state_dict_from_url": "torch.hub.load_state_dict_from_url",
    },
  ),
  ...defineNames(
    { library: "torchvision", version: "0.17", since: "0.15" },
    {
      [`${TRANSFORMS}.functional_tensor`]: `${TRANSFORMS}._functional_tensor`,
      [`${TRANSFORMS}.functional_pil`]: `${TRANSFORMS}._functional_pil`,
    },
  ),
  ...defineNames({ library: "torchvision", version: "0.16" }, { "torchvision.datapoints": "torchvision.tv_tensors" }),
];
