// Works in rounds, each of which assembles the next candidate of every variant that has one.
#include "driver/assembly.h"

#include "driver/cubin.h"
#include "driver/tile_libraries.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace tilec::driver {

using llvm::Error;
using llvm::Expected;
using toolchain::AssemblyError;

namespace {

/// One variant's way through its candidates. The last attempt is the one under trial.
struct Search : Choice {
  schedule::Profile profile;
  std::vector<std::string> cubins; // for each attempt that was assembled alone
  bool isOpen = true;
};

/// The variants of one module.
using Group = llvm::MutableArrayRef<Search>;

class Searcher {
public:
  Searcher(Session &session, const Compilation &compilation, const Assembler &assembler)
      : session(session), compilation(compilation), assembler(assembler) {}

  Expected<Assembly> run(ArrayRef<CubinRequest> requests) {
    const std::vector<Group> groups = start(requests);
    Assembly result{std::vector<std::string>(groups.size())};
    if (Error error = assemble(groups, result.cubins))
      return error;
    for (std::vector<Group> open = openSearches(); !open.empty(); open = openSearches()) {
      std::vector<std::string> cubins(open.size());
      if (Error error = assemble(open, cubins))
        return error;
    }
    for (auto [group, cubin] : llvm::zip(groups, result.cubins))
      if (Error error = finish(group, cubin))
        return error;
    result.choices.assign(searches.begin(), searches.end());
    return result;
  }

private:
  std::vector<Group> start(ArrayRef<CubinRequest> requests) {
    for (const CubinRequest &request : requests)
      for (const std::string &symbol : request.symbols) {
        schedule::Profile profile = compilation.profile(symbol, request.architecture);
        profile.needsStack |= assembler.debugInfo == toolchain::DebugInfo::Full;
        const schedule::Attempt first{schedule::firstCandidate(profile, request.architecture)};
        searches.push_back({{symbol, request.architecture, {first}}, profile});
      }
    std::vector<Group> groups;
    Group rest = searches;
    for (const CubinRequest &request : requests) {
      groups.push_back(rest.take_front(request.symbols.size()));
      rest = rest.drop_front(request.symbols.size());
    }
    return groups;
  }

  std::vector<Group> openSearches() {
    std::vector<Group> open;
    for (Search &search : searches)
      if (search.isOpen)
        open.emplace_back(search);
    return open;
  }

  /// A group of closed searches gets the hints that they kept.
  std::optional<std::string> bytecode(Group group) const {
    Schedule schedule{group.front().architecture};
    for (const Search &search : group)
      schedule.hints[search.symbol] =
          search.isOpen ? search.attempts.back().candidate.hints : search.hints();
    return compilation.bytecode(assembler.debugInfo != toolchain::DebugInfo::None, schedule);
  }

  /// Leaves the cubin of a group empty if it fails and there is something else to try.
  Error assemble(ArrayRef<Group> groups, llvm::MutableArrayRef<std::string> cubins) {
    std::deque<std::string> modules;
    std::vector<toolchain::AssemblyJob> jobs;
    std::vector<std::string> symbols;
    for (Group group : groups) {
      jobs.push_back({modules.emplace_back(bytecode(group).value_or("")),
                      group.front().architecture, assembler.debugInfo});
      symbols.push_back(group.size() == 1 ? group.front().symbol : "");
    }
    if (session.hasErrors())
      return llvm::make_error<AlreadyReported>();

    // One failure stops the others, which then start again.
    auto pending = llvm::to_vector(llvm::seq(groups.size()));
    std::vector<std::string> made;
    while (Error failed = assembleAndLink(session, compilation, assembler.tileiras, symbols, jobs,
                                          assembler.options)
                              .moveInto(made))
      if (Error error = llvm::handleErrors(std::move(failed), [&](const AssemblyError &failure) {
            Group group = groups[pending[failure.job]];
            pending.erase(pending.begin() + failure.job);
            symbols.erase(symbols.begin() + static_cast<ptrdiff_t>(failure.job));
            jobs.erase(jobs.begin() + static_cast<ptrdiff_t>(failure.job));
            return recover(group, failure);
          }))
        return error;
    for (auto [index, cubin] : llvm::zip(pending, made)) {
      for (Search &search : groups[index])
        if (search.isOpen)
          judge(search, cubin, groups[index].size() == 1);
      cubins[index] = std::move(cubin);
    }
    return Error::success();
  }

  static void judge(Search &search, StringRef cubin, bool isAlone) {
    search.attempts.back().isAssembled = true;
    search.attempts.back().resources = readResources(cubin, search.symbol);
    search.cubins.resize(search.attempts.size());
    if (isAlone)
      search.cubins.back() = cubin;
    advance(search);
  }

  static void advance(Search &search) {
    std::optional<schedule::Candidate> next =
        schedule::nextCandidate(search.profile, search.architecture, search.attempts);
    search.kept = schedule::bestAttempt(search.profile, search.architecture, search.attempts);
    search.isOpen = next.has_value();
    if (next)
      search.attempts.push_back({std::move(*next)});
  }

  /// The variants of a group that failed stay open, and so are tried one by one.
  Error recover(Group group, const AssemblyError &failure) {
    Search &first = group.front();
    const bool wasOpen = first.isOpen;
    if (wasOpen && group.size() == 1)
      advance(first);
    if (wasOpen && (first.isOpen || first.attempts[first.kept].isAssembled)) {
      if (!failure.reproducer.empty())
        std::ignore =
            llvm::sys::fs::remove_directories(llvm::sys::path::parent_path(failure.reproducer));
      return Error::success();
    }
    const sema::Instance &owner = session.instances[compilation.ownerOf(first.symbol)].instance;
    session.diagnostics
        .report(Diag::AssemblerFailed, owner.entry.function->span, owner.spelling,
                first.architecture)
        .note(failure.message());
    return llvm::make_error<AlreadyReported>();
  }

  /// `cubin` is that of the first candidates, if they assembled.
  Error finish(Group group, std::string &cubin) {
    if (group.size() == 1)
      cubin = group.front().cubins[group.front().kept];
    else if (cubin.empty() || llvm::any_of(group, [](const Search &each) { return each.kept; }))
      return assemble(ArrayRef<Group>(group), cubin);
    return Error::success();
  }

  Session &session;
  const Compilation &compilation;
  const Assembler &assembler;
  std::vector<Search> searches;
};

} // namespace

Expected<Assembly> assembleVariants(Session &session, const Compilation &compilation,
                                    const Assembler &assembler, ArrayRef<CubinRequest> requests) {
  return Searcher(session, compilation, assembler).run(requests);
}

} // namespace tilec::driver
