// Gathers remarks from the passes, the model and the assembler, and prints them in source order.
#include "driver/remarks.h"

#include "driver/tile_libraries.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/YAMLTraits.h"

#include <set>

namespace {

/// One document of the assembler's YAML.
struct AssemblerRemark {
  struct Argument {
    std::string remark, instruction, reason;
  };

  tilec::abi::SourcePosition position;
  std::vector<Argument> arguments;
};

} // namespace

LLVM_YAML_IS_SEQUENCE_VECTOR(AssemblerRemark::Argument)
LLVM_YAML_IS_DOCUMENT_LIST_VECTOR(AssemblerRemark)

template <>
struct llvm::yaml::MappingTraits<tilec::abi::SourcePosition> {
  static void mapping(IO &io, tilec::abi::SourcePosition &position) {
    io.mapOptional("File", position.file);
    io.mapOptional("Line", position.line);
    io.mapOptional("Column", position.column);
  }
};

template <>
struct llvm::yaml::MappingTraits<AssemblerRemark::Argument> {
  static void mapping(IO &io, AssemblerRemark::Argument &argument) {
    io.mapOptional("Remark", argument.remark);
    io.mapOptional("Instruction", argument.instruction);
    io.mapOptional("Reason", argument.reason);
  }
};

template <>
struct llvm::yaml::MappingTraits<AssemblerRemark> {
  static void mapping(IO &io, AssemblerRemark &remark) {
    io.mapOptional("DebugLoc", remark.position);
    io.mapOptional("Args", remark.arguments);
  }
};

namespace tilec::driver {

namespace {

std::string describe(const AssemblerRemark &remark) {
  llvm::SmallSetVector<StringRef, 4> parts;
  for (const AssemblerRemark::Argument &argument : remark.arguments) {
    // A reason starts with the place again.
    const StringRef reason = argument.reason;
    parts.insert_range(std::initializer_list<StringRef>{
        argument.remark, argument.instruction,
        reason.starts_with("loc(") ? reason.split("): ").second : reason});
  }
  parts.remove("");
  return "tileiras: " + llvm::join(parts, ": ");
}

std::string describe(const schedule::Attempt &attempt) {
  if (!attempt.resources)
    return attempt.isAssembled ? "its cubin does not say what it uses" : "it did not assemble";
  const schedule::Resources &used = *attempt.resources;
  return llvm::formatv(
      "{0} threads of {1} registers, {2} bytes spilled, {3} bytes of shared memory", used.threads,
      used.registers, used.stackBytes, used.sharedBytes);
}

class Remarks {
public:
  /// Variants that say the same of one place share a line.
  void add(const abi::SourcePosition &at, const std::string &text, const std::string &variant) {
    lines[{at.file, at.line, at.column}][text].insert(variant);
  }

  void print(MessageFormat format, llvm::raw_ostream &out) const {
    for (const auto &[place, texts] : lines)
      for (const auto &[text, variants] : texts) {
        const auto &[file, line, column] = place;
        if (format != MessageFormat::Json) {
          out << llvm::formatv("{0}:{1}:{2}: remark: {3} [{4}]\n", file, line, column, text,
                               llvm::join(variants, ", "));
          continue;
        }
        out << llvm::json::Object{{"$message_type", "remark"},
                                  {"message", llvm::json::fixUTF8(text)},
                                  {"file_name", llvm::json::fixUTF8(file)},
                                  {"line", line},
                                  {"column", column},
                                  {"variants", llvm::json::Array(variants)}}
            << '\n';
      }
  }

private:
  template <class Key, class Value>
  using InOrder = llvm::MapVector<Key, Value, std::map<Key, unsigned>>;

  std::map<std::tuple<std::string, unsigned, unsigned>, InOrder<std::string, std::set<std::string>>>
      lines;
};

void addChoice(Remarks &remarks, const abi::SourcePosition &entry, const Choice &choice,
               StringRef assemblerYaml) {
  const std::string variant = choice.symbol + " on " + choice.architecture;
  for (auto [index, attempt] : llvm::enumerate(choice.attempts))
    remarks.add(entry,
                llvm::formatv("{0} `{1}`, because {2}; {3}",
                              index == choice.kept ? "chose" : "tried",
                              schedule::spell(attempt.candidate.hints, choice.architecture),
                              attempt.candidate.reason, describe(attempt)),
                variant);

  std::vector<AssemblerRemark> documents;
  llvm::yaml::Input input(assemblerYaml, nullptr, [](const llvm::SMDiagnostic &, void *) {});
  input.setAllowUnknownKeys(true);
  input >> documents;
  if (input.error())
    remarks.add(entry, "not all of tileiras's remarks could be read", variant);
  // The assembler's own order changes from run to run.
  llvm::sort(documents, [](auto &a, auto &b) { return describe(a) < describe(b); });
  for (const AssemblerRemark &remark : documents)
    if (!remark.arguments.empty())
      remarks.add(remark.position.line ? remark.position : entry, describe(remark), variant);
}

} // namespace

llvm::Error printRemarks(Session &session, const Compilation &compilation,
                         const Assembler &assembler, ArrayRef<Choice> choices) {
  std::deque<std::string> modules;
  std::vector<toolchain::AssemblyJob> jobs;
  std::vector<std::string> symbols;
  for (const Choice &choice : choices) {
    symbols.push_back(choice.symbol);
    const Schedule schedule{choice.architecture, {{choice.symbol, choice.hints()}}};
    jobs.push_back({modules.emplace_back(compilation.bytecode(true, schedule).value_or("")),
                    choice.architecture,
                    std::max(assembler.debugInfo, toolchain::DebugInfo::Lines)});
    jobs.back().wantsRemarks = true;
  }
  std::vector<std::string> reports;
  if (llvm::Error error = assembleAndLink(session, compilation, assembler.tileiras, symbols, jobs,
                                          assembler.options)
                              .moveInto(reports))
    return error;

  Remarks remarks;
  for (const PlacedCheck &check : compilation.checks)
    remarks.add(check.position, check.description, check.symbol);
  for (auto [choice, report] : llvm::zip(choices, reports))
    addChoice(remarks, compilation.interfaces[compilation.ownerOf(choice.symbol)].position, choice,
              report);
  std::string text;
  llvm::raw_string_ostream stream(text);
  remarks.print(session.options.format, stream);
  llvm::errs() << text;
  return llvm::Error::success();
}

} // namespace tilec::driver
