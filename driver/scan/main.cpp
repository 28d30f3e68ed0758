// tilec-scan: finds the instances that C++ sources call, by parsing them against draft headers.
#include "driver/toolchain/outputs.h"

#include "clang/AST/Attr.h"
#include "clang/ASTMatchers/ASTMatchFinder.h"
#include "clang/Basic/DiagnosticDriver.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Lex/Lexer.h"
#include "clang/Tooling/JSONCompilationDatabase.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/JSON.h"

#include <map>
#include <set>

using namespace clang;
namespace cl = llvm::cl;
namespace json = llvm::json;
namespace toolchain = tilec::toolchain;

namespace {

/// One library's header, and the first call of each of its instances.
struct Draft {
  std::string path;
  std::map<std::string, json::Value> calls;
};

/// The draft has an alias for each element type, under the language's name for it.
std::string spellType(QualType type, const ASTContext &context) {
  for (const NamedDecl *found :
       context.getTranslationUnitDecl()->lookup(&context.Idents.get("tilec_draft")))
    if (const auto *space = dyn_cast<NamespaceDecl>(found))
      for (const Decl *member : space->getFirstDecl()->decls())
        if (const auto *alias = dyn_cast<TypeAliasDecl>(member);
            alias && ASTContext::hasSameType(alias->getUnderlyingType(), type))
          return alias->getName().drop_back().str();
  // As one word, which tilec refuses with both the call's place and the kernel's.
  std::string name = type.getAsString(context.getPrintingPolicy());
  std::ranges::replace_if(name, [](char each) { return !llvm::isAlnum(each); }, '_');
  return name;
}

std::string spell(const TemplateArgument &argument, const ASTContext &context) {
  if (argument.getKind() == TemplateArgument::Type)
    return spellType(argument.getAsType(), context);
  if (argument.getIntegralType()->isBooleanType())
    return argument.getAsIntegral().isZero() ? "false" : "true";
  return std::to_string(argument.getAsIntegral().getExtValue());
}

class Finder : public ast_matchers::MatchFinder::MatchCallback {
public:
  std::vector<Draft> drafts;
  std::set<std::string> filesRead;

  void run(const ast_matchers::MatchFinder::MatchResult &match) override {
    const SourceManager &sources = *match.SourceManager;
    if (const auto *use = match.Nodes.getNodeAs<DeclRefExpr>("use"))
      return addUse(*use, *match.Context);
    for (const auto &file : llvm::make_range(sources.fileinfo_begin(), sources.fileinfo_end()))
      filesRead.insert(sources.getFileManager().getCanonicalName(file.first).str());
  }

private:
  static std::string fileOf(SourceLocation location, const SourceManager &sources) {
    OptionalFileEntryRef file = sources.getFileEntryRefForID(sources.getFileID(location));
    return file ? sources.getFileManager().getCanonicalName(*file).str() : "";
  }

  void addUse(const DeclRefExpr &use, const ASTContext &context) {
    const auto *instance = dyn_cast<VarTemplateSpecializationDecl>(use.getDecl());
    const Decl *declared =
        instance ? instance->getSpecializedTemplate()->getTemplatedDecl() : use.getDecl();
    const auto *annotation = declared->getAttr<AnnotateAttr>();
    if (!annotation)
      return;
    const SourceManager &sources = context.getSourceManager();
    const std::string header = fileOf(declared->getLocation(), sources);
    auto draft = llvm::find_if(
        drafts, [&](const Draft &each) { return llvm::sys::fs::equivalent(each.path, header); });
    if (draft == drafts.end())
      return;
    std::string request = annotation->getAnnotation().str();
    if (instance)
      for (const TemplateArgument &argument : instance->getTemplateArgs().asArray())
        request.replace(request.find('$'), 1, spell(argument, context));

    const CharSourceRange range = Lexer::getAsCharRange(
        sources.getExpansionRange(use.getSourceRange()), sources, context.getLangOpts());
    draft->calls.try_emplace(
        request, json::Object{{"instance", request},
                              {"file", json::fixUTF8(fileOf(range.getBegin(), sources))},
                              {"begin", sources.getFileOffset(range.getBegin())},
                              {"end", sources.getFileOffset(range.getEnd())}});
  }
};

/// Lets pass the options that only another compiler knows.
class Printer : public TextDiagnosticPrinter {
public:
  using TextDiagnosticPrinter::TextDiagnosticPrinter;

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &error) override {
    if (error.getID() != diag::err_drv_unknown_argument &&
        error.getID() != diag::err_drv_unknown_argument_with_suggestion)
      TextDiagnosticPrinter::HandleDiagnostic(level, error);
  }
};

/// Puts the drafts in front of the real headers, which may be absent or stale, and drops any
/// precompiled header, which is made from those.
tooling::CommandLineArguments adjust(const tooling::CommandLineArguments &given, StringRef) {
  tooling::CommandLineArguments result = {given.front(), "-w",
                                          "-resource-dir=" TILEC_CLANG_RESOURCES};
  for (StringRef folder : given) {
    folder.consume_front("-I");
    if (const std::string drafts = (folder + "/tilec-draft").str();
        llvm::sys::fs::is_directory(drafts))
      result.push_back("-I" + drafts);
  }
  for (size_t index = 1; index < given.size(); ++index)
    if (given[index] == "-Xclang" && index + 1 < given.size() && given[index + 1] == "-include-pch")
      index += 3;
    else
      result.push_back(given[index]);
  return result;
}

llvm::Error scan(StringRef databasePath, ArrayRef<std::string> sources, Finder &finder) {
  std::string problem;
  std::unique_ptr<tooling::CompilationDatabase> database =
      tooling::JSONCompilationDatabase::loadFromFile(databasePath, problem,
                                                     tooling::JSONCommandLineSyntax::Gnu);
  if (!database)
    return llvm::createStringError(databasePath + ": " + problem);
  database = tooling::expandResponseFiles(std::move(database), llvm::vfs::getRealFileSystem());
  for (const std::string &source : sources)
    if (database->getCompileCommands(tooling::getAbsolutePath(source)).empty())
      return llvm::createStringError("no target compiles `" + source + "` by itself, so `" +
                                     databasePath + "` has no flags for it");

  using namespace ast_matchers;
  MatchFinder matchers;
  matchers.addMatcher(declRefExpr().bind("use"), &finder);
  matchers.addMatcher(translationUnitDecl(), &finder);
  DiagnosticOptions options;
  Printer printer(llvm::errs(), options);
  tooling::ClangTool tool(*database, sources);
  tool.appendArgumentsAdjuster(adjust);
  tool.setDiagnosticConsumer(&printer);
  tool.setPrintErrorMessage(false);
  if (tool.run(tooling::newFrontendActionFactory(&matchers).get()))
    return llvm::createStringError("Clang must be able to parse the sources that are scanned");
  return llvm::Error::success();
}

/// A build depends on the list of instances, so a call that only moves rebuilds nothing.
llvm::Error write(const Finder &finder, const std::string &stamp) {
  const std::vector<std::string> inputs(finder.filesRead.begin(), finder.filesRead.end());
  llvm::Expected<std::string> rule = toolchain::formatDepfile(stamp, inputs);
  if (!rule)
    return rule.takeError();
  std::vector<toolchain::Output> outputs = {{stamp}, {stamp + ".d", *rule}};
  for (const Draft &draft : finder.drafts) {
    json::Array calls;
    std::string instances;
    for (const auto &[instance, call] : draft.calls) {
      calls.push_back(call);
      instances += instance + "\n";
    }
    outputs.push_back(
        {draft.path + ".calls", llvm::formatv("{0:2}\n", json::Value(std::move(calls)))});
    outputs.push_back({draft.path + ".instances", instances, true});
  }
  return toolchain::writeOutputs(outputs, inputs);
}

} // namespace

int main(int count, char **arguments) {
  cl::OptionCategory ours("Options");
  cl::list<std::string> sources(cl::Positional, cl::OneOrMore, cl::desc("SOURCE..."),
                                cl::cat(ours));
  cl::opt<std::string> database("p", cl::Required, cl::desc("The compile_commands.json to use"),
                                cl::value_desc("FILE"), cl::cat(ours));
  cl::list<std::string> drafts(
      "draft", cl::OneOrMore, cl::value_desc("HEADER"), cl::cat(ours),
      cl::desc("From `tilec --emit draft`; HEADER.calls and HEADER.instances are written"));
  cl::opt<std::string> stamp("o", cl::Required, cl::value_desc("FILE"), cl::cat(ours),
                             cl::desc("An empty file to write, with its depfile FILE.d"));
  cl::HideUnrelatedOptions(ours);
  if (!cl::ParseCommandLineOptions(count, arguments, "Finds the tile kernels that C++ calls.\n",
                                   &llvm::errs()))
    return 2;
  const llvm::ExitOnError check("tilec-scan: error: ");
  Finder finder;
  for (const std::string &path : drafts)
    finder.drafts.push_back({path});
  check(scan(database, sources, finder));
  check(write(finder, stamp));
  return 0;
}
