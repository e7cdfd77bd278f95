import { createSourceRange, type SourceRange } from "../text/text.ts";

export interface Source {
  path: string;
  text: string;
}

/**
 * A node of a Python syntax tree, with tree-sitter's type and field names. It is a plain copy, so nothing has
 * to be freed. Comments and punctuation are left out; operators are kept, in the field `operator`.
 */
export class SyntaxNode {
  readonly source: Source;
  readonly type: string;
  /** Offsets into `source.text`. */
  readonly start: number;
  readonly end: number;
  readonly parent?: SyntaxNode;
  /** The name of its field in `parent`. */
  readonly fieldName?: string;
  readonly children: SyntaxNode[] = [];
  private byType?: Map<string, SyntaxNode[]>;
  private cachedSpan?: SourceRange;

  constructor(source: Source, type: string, start: number, end: number, parent?: SyntaxNode, fieldName?: string) {
    this.source = source;
    this.type = type;
    this.start = start;
    this.end = end;
    this.parent = parent;
    this.fieldName = fieldName;
  }

  get text(): string {
    return this.source.text.slice(this.start, this.end);
  }

  get span(): SourceRange {
    return (this.cachedSpan ??= createSourceRange(this.source.path, this.source.text, this.start, this.end));
  }

  get root(): SyntaxNode {
    return this.parent?.root ?? this;
  }

  getField(name: string): SyntaxNode | undefined {
    for (const child of this.children) if (child.fieldName === name) return child;
    return undefined;
  }

  getFields(name: string): SyntaxNode[] {
    return this.children.filter((child) => child.fieldName === name);
  }

  /** Returns the ancestors, innermost first. */
  getAncestors(): SyntaxNode[] {
    const found: SyntaxNode[] = [];
    for (let node = this.parent; node; node = node.parent) found.push(node);
    return found;
  }

  /** Returns the innermost ancestor of one of `types`. */
  findAncestor(...types: string[]): SyntaxNode | undefined {
    let node = this.parent;
    while (node && !types.includes(node.type)) node = node.parent;
    return node;
  }

  contains(other: SyntaxNode): boolean {
    return other.source === this.source && this.start <= other.start && other.end <= this.end;
  }

  /** Returns the nodes of `types` in this subtree, including this node, in source order. */
  findDescendants(...types: string[]): SyntaxNode[] {
    const index = (this.byType ??= indexByType(this));
    // `concat` copies an array in one step, and `flatMap` copies it element by element.
    const found = ([] as SyntaxNode[]).concat(...types.map((type) => index.get(type) ?? []));
    return types.length > 1 ? found.sort((a, b) => a.start - b.start) : found;
  }

  /** Returns the innermost node that covers `start` to `end`. */
  findNodeAt(start: number, end = start + 1): SyntaxNode {
    return this.children.find((child) => child.start <= start && end <= child.end)?.findNodeAt(start, end) ?? this;
  }
}

function indexByType(root: SyntaxNode): Map<string, SyntaxNode[]> {
  const index = new Map<string, SyntaxNode[]>();
  const stack = [root];
  for (let node; (node = stack.pop());) {
    const ofType = index.get(node.type);
    if (ofType) ofType.push(node);
    else index.set(node.type, [node]);
    for (let childIndex = node.children.length - 1; childIndex >= 0; childIndex -= 1)
      stack.push(node.children[childIndex] as SyntaxNode);
  }
  return index;
}
