// Reads `#[entry(...)]`, and checks an entry's signature.
#include "sema/entry.h"

#include "sema/advice.h"
#include "sema/lower.h"
#include "sema/tree.h"

#include "llvm/ADT/StringSet.h"

namespace tilec::sema {

using llvm::dyn_cast;
using K = TermKind;

namespace {

/// `key = value`, or a bare `key`.
struct Option {
  ast::Name key;
  const ast::Expr *value;
};

/// `(a, b)`, `[a, b]`, or one element alone.
SmallVector<const ast::Expr *> elementsOf(const ast::Expr *list) {
  if (const auto *tuple = dyn_cast<ast::TupleExpr>(list))
    return {tuple->elements.begin(), tuple->elements.end()};
  if (const auto *array = dyn_cast<ast::ArrayExpr>(list))
    return {array->elements.begin(), array->elements.end()};
  return {list};
}

class EntryReader {
public:
  EntryReader(Program &program, Function &function)
      : program(program), function(function), entry{&function},
        lowerer(program, function.module, &function.generics) {}

  Entry read() {
    size_t errorsBefore = program.diagnostics.count();
    checkSignature();
    constexpr StringRef keys[] = {"unchecked_accesses",
                                  "deny_in_kernel_checks",
                                  "preconditions",
                                  "optimization_hints",
                                  "grid",
                                  "partition_prefix",
                                  "aligned",
                                  "dependent_launch",
                                  "print_ir",
                                  "dump_mlir_dir"};
    constexpr StringRef hostKeys[] = {"preconditions"};
    bool isKernel = function.role == Function::Role::Kernel;
    ArrayRef<ast::Expr *> given = function
                                      .attribute(isKernel                                ? "entry"
                                                 : function.role == Function::Role::Host ? "host"
                                                                                         : "test")
                                      ->arguments;
    for (const Option &option :
         options({given.begin(), given.end()}, isKernel ? ArrayRef(keys) : hostKeys,
                 isKernel ? "an option of `#[entry]`" : "an option here"))
      apply(option);
    const Body *body = program.bodyOf(&function);
    entry.hasErrors =
        program.diagnostics.count() > errorsBefore || !body || body->hasErrors ||
        llvm::any_of(function.parameters, [](const auto &each) { return each.type->hasError; });
    return std::move(entry);
  }

private:
  Diagnostic &reject(Span span, const llvm::Twine &message) {
    return program.diagnostics.report(Diag::BadAttribute, span, message.str());
  }

  void needsUnsafe(Span span, StringRef what) {
    if (std::exchange(lacksUnsafe, true))
      return;
    Span keyword = llvm::cast<ast::FunctionItem>(function.item)->keyword;
    program.diagnostics.report(Diag::NeedsUnsafe, keyword.to(function.span), what, "an `unsafe fn`")
        .label(span, "because of this")
        .fix(keyword.start(), "unsafe ", "declare it as `unsafe fn`");
  }

  SmallVector<Option> options(const SmallVector<const ast::Expr *> &list, ArrayRef<StringRef> known,
                              StringRef what) {
    SmallVector<Option> found;
    llvm::StringSet<> seen;
    for (const ast::Expr *element : list) {
      const auto *assignment = dyn_cast<ast::AssignExpr>(element);
      const auto *key = dyn_cast<ast::PathExpr>(assignment ? assignment->target : element);
      if (!key || !key->path.isName() || (assignment && assignment->op)) {
        reject(element->span, "expected " + what + ", as `key = value`");
        continue;
      }
      const ast::Name &name = key->path.last();
      if (!llvm::is_contained(known, name.text)) {
        Diagnostic &unknown = reject(name.span, "`" + name.text + "` is not " + what);
        if (!adviseOnForeignName(unknown, name.text, NameRole::Option))
          unknown.suggestName(name.text, known);
      } else if (!seen.insert(name.text).second) {
        program.diagnostics.report(Diag::DuplicateName, name.span, name.text, "given");
      } else {
        found.push_back({name, assignment ? assignment->value : nullptr});
      }
    }
    return found;
  }

  bool flag(const Option &option) {
    const auto *literal = llvm::dyn_cast_if_present<ast::LiteralExpr>(option.value);
    if (option.value && (!literal || literal->literal.kind != ast::Literal::Kind::Bool))
      reject(option.value->span, "`" + option.key.text + "` is `true` or `false`");
    return !option.value || (literal && literal->literal.integer);
  }

  bool hasValue(const Option &option) {
    if (!option.value)
      reject(option.key.span, "`" + option.key.text + "` needs a value");
    return option.value;
  }

  void apply(const Option &option) {
    StringRef key = option.key.text;
    if (key == "unchecked_accesses") {
      entry.uncheckedAccesses = flag(option);
      if (entry.uncheckedAccesses && !function.isUnsafe)
        needsUnsafe(option.key.span, "`unchecked_accesses`");
    } else if (key == "deny_in_kernel_checks") {
      entry.denyInKernelChecks = flag(option);
    } else if (key == "dependent_launch") {
      entry.isDependentLaunch = flag(option);
      if (entry.isDependentLaunch && !function.isUnsafe)
        needsUnsafe(option.key.span, "`dependent_launch`");
    } else if (key == "aligned") {
      entry.isAligned = flag(option);
    } else if (key == "partition_prefix") {
      entry.coversPrefix = flag(option);
    } else if (key == "print_ir") {
      entry.printIr = flag(option);
    } else if (!hasValue(option)) {
      return;
    } else if (key == "optimization_hints") {
      readHints(*option.value);
    } else if (key == "dump_mlir_dir") {
      const auto *folder = dyn_cast<ast::LiteralExpr>(option.value);
      if (folder && folder->literal.kind == ast::Literal::Kind::String)
        entry.dumpFolder = folder->literal.text;
      else
        reject(option.value->span, "`dump_mlir_dir` is a string");
    } else if (key == "preconditions") {
      entry.preconditions = launchTerms(*option.value);
    } else if (key == "grid") {
      entry.grid = launchTerms(*option.value);
      if (entry.grid.empty() || entry.grid.size() > 3)
        reject(option.value->span, "a grid has one, two or three sides");
    }
  }

  void readHints(const ast::Expr &syntax) {
    constexpr StringRef architectures[] = {"default", "sm_80",  "sm_86",  "sm_87",  "sm_88",
                                           "sm_89",   "sm_90",  "sm_100", "sm_103", "sm_107",
                                           "sm_110",  "sm_120", "sm_121"};
    constexpr StringRef keys[] = {"occupancy",        "num_cta_in_cga",  "num_worker_warps_per_cta",
                                  "max_divisibility", "min_ctas_per_sm", "allow_tma",
                                  "latency"};
    for (const Option &group : options(elementsOf(&syntax), architectures, "an architecture"))
      if (hasValue(group))
        for (const Option &hint :
             options(elementsOf(group.value), keys, "a hint for a whole kernel"))
          if (hasValue(hint))
            entry.hints.push_back(
                {group.key.text, hint.key.text,
                 lowerer.constant(*hint.value,
                                  program.terms.scalar(hint.key.text == "allow_tma" ? Scalar::Bool
                                                                                    : Scalar::I32)),
                 hint.value->span});
  }

  std::vector<LaunchTerm> launchTerms(const ast::Expr &syntax) {
    Lowerer atLaunch = lowerer;
    atLaunch.allowsAllConstOps = true;
    atLaunch.localConstant = [&](ast::Name written) -> std::optional<Term> {
      StringRef name = written.text;
      for (const Function::Parameter &parameter : function.parameters) {
        if (parameter.syntax->pattern->name.text != name.split('.').first)
          continue;
        ast::Name declared = parameter.syntax->pattern->name;
        if (program.index)
          program.index->mentions.push_back(
              {Index::Kind::Variable,
               {written.span.begin, uint32_t(written.span.begin + declared.text.size())},
               declared.span,
               parameter.type});
        entry.launchNames.push_back(name.str());
        return program.terms.apply(ConstOp::Argument,
                                   program.terms.integer(entry.launchNames.size() - 1));
      }
      return std::nullopt;
    };
    std::vector<LaunchTerm> result;
    for (const ast::Expr *element : elementsOf(&syntax))
      result.push_back({atLaunch.constant(*element, nullptr), element->span});
    return result;
  }

  void checkSignature() {
    auto refuse = [&](Span span, StringRef message) -> Diagnostic & {
      return program.diagnostics.report(Diag::BadEntry, span, message);
    };
    if (!function.result->isUnit() && !function.result->hasError)
      refuse(llvm::cast<ast::FunctionItem>(function.item)->result->span, "an entry returns nothing")
          .help("store results to a `&mut Tensor`");
    if (function.role == Function::Role::Test &&
        !(function.parameters.empty() && function.generics.parameters.empty()))
      refuse(function.span, "a test has no parameters and no generics");
    for (const Function::Parameter &parameter : function.parameters) {
      Term type = parameter.type;
      Span span = parameter.syntax->type->span;
      if (parameter.syntax->pattern->kind != ast::Pattern::Kind::Binding || parameter.constant)
        refuse(parameter.syntax->pattern->span, "an entry's parameter needs a plain name");
      else if (type->is(K::Pointer) && !function.isUnsafe)
        needsUnsafe(span, "a pointer parameter");
      else if (program.isTensor(type))
        refuse(span, "an entry takes a tensor by reference")
            .fix(span.start(), "&", "write `&Tensor` to read it, `&mut Tensor` to write it");
    }
  }

  Program &program;
  Function &function;
  Entry entry;
  Lowerer lowerer;
  bool lacksUnsafe = false;
};

} // namespace

std::vector<Entry> findEntries(Program &program) {
  std::vector<Function *> functions;
  for (const std::unique_ptr<Decl> &decl : program.decls)
    if (auto *function = dyn_cast<Function>(decl.get());
        function && !function->owner && !function->item->isBroken &&
        (function->role == Function::Role::Kernel || function->runsOnHost()))
      functions.push_back(function);
  std::vector<Entry> entries;
  entries.reserve(functions.size());
  for (Function *function : functions)
    entries.push_back(EntryReader(program, *program.resolved(function)).read());
  return entries;
}

} // namespace tilec::sema
