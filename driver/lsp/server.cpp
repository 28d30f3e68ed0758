#include "driver/lsp/server.h"

#include "driver/lsp/features.h"

#include "llvm/Support/LSP/Transport.h"

#include <filesystem>

namespace tilec::lsp {

namespace {

/// What any of our requests may carry.
struct Request {
  protocol::TextDocumentIdentifier textDocument;
  protocol::Position position;
  std::optional<protocol::Range> range;
  std::string newName;
  bool withDeclaration = true;
};

bool fromJSON(const json::Value &value, Request &request, json::Path path) {
  json::ObjectMapper fields(value, path);
  if (const json::Object *context = fields ? value.getAsObject()->getObject("context") : nullptr)
    request.withDeclaration = context->getBoolean("includeDeclaration").value_or(true);
  return fields && fields.map("textDocument", request.textDocument) &&
         fields.mapOptional("position", request.position) &&
         fields.mapOptional("range", request.range) &&
         fields.mapOptional("newName", request.newName);
}

using Reply = protocol::Callback<json::Value>;

class Server {
public:
  Server(driver::SourceOptions options, protocol::JSONTransport &transport)
      : handler(transport), transport(transport), workspace(std::move(options)) {
    handler.method("initialize", this, &Server::initialize);
    handler.method("shutdown", this, &Server::shutDown);
    for (llvm::StringLiteral ignored :
         {llvm::StringLiteral("initialized"), llvm::StringLiteral("$/setTrace")})
      handler.notification(ignored, this, &Server::ignore);
    handler.notification("textDocument/didOpen", this, &Server::opened);
    handler.notification("textDocument/didChange", this, &Server::changed);
    handler.notification("textDocument/didClose", this, &Server::closed);
    handler.notification("textDocument/didSave", this, &Server::reload);
    handler.notification("workspace/didChangeWatchedFiles", this, &Server::reload);
    handler.method("textDocument/hover", this, &Server::answer<hover>);
    handler.method("textDocument/signatureHelp", this, &Server::answer<signatureHelp>);
    handler.method("textDocument/inlayHint", this, &Server::answer<inlayHints>);
    handler.method("textDocument/definition", this, &Server::answer<definition>);
    handler.method("textDocument/references", this, &Server::answer<references>);
    handler.method("textDocument/rename", this, &Server::answer<lsp::rename>);
    handler.method("textDocument/documentSymbol", this, &Server::answer<symbols>);
    handler.method("textDocument/completion", this, &Server::answer<complete>);
    handler.method("textDocument/codeAction", this, &Server::answer<quickFixes>);
  }

  protocol::MessageHandler handler;
  bool isShutDown = false;

private:
  void initialize(const protocol::NoParams &, Reply reply) {
    json::Object capabilities{
        {"textDocumentSync",
         json::Object{{"openClose", true},
                      {"change", int(protocol::TextDocumentSyncKind::Incremental)},
                      {"save", true}}},
        {"completionProvider", json::Object{{"triggerCharacters", {".", ":"}}}},
        {"signatureHelpProvider", json::Object{{"triggerCharacters", {"(", ","}}}}};
    for (const char *feature :
         {"hoverProvider", "inlayHintProvider", "definitionProvider", "referencesProvider",
          "renameProvider", "documentSymbolProvider", "codeActionProvider"})
      capabilities[feature] = true;
    reply(json::Object{{"capabilities", std::move(capabilities)},
                       {"serverInfo", json::Object{{"name", "tilec"}}}});
  }

  void shutDown(const protocol::NoParams &, Reply reply) {
    isShutDown = true;
    reply(nullptr);
  }

  void ignore(const protocol::NoParams &) {}

  void opened(const protocol::DidOpenTextDocumentParams &parameters) {
    workspace.open(parameters.textDocument.uri.file(), parameters.textDocument.text);
    uris[parameters.textDocument.uri.file()] = parameters.textDocument.uri.uri();
    publish(parameters.textDocument.uri.file());
  }

  void changed(const protocol::DidChangeTextDocumentParams &parameters) {
    workspace.change(parameters.textDocument.uri.file(), parameters.contentChanges);
    publish(parameters.textDocument.uri.file());
  }

  void closed(const protocol::DidCloseTextDocumentParams &parameters) {
    workspace.close(parameters.textDocument.uri.file());
    publish("");
  }

  void reload(const protocol::NoParams &) {
    workspace.reload();
    publish("");
  }

  /// Sends the diagnostics of the edited file, and those of any other whose have changed.
  void publish(StringRef edited) {
    std::map<std::string, json::Array> current = problems(workspace);
    for (const auto &[path, earlier] : published)
      current[path];
    for (auto &[path, found] : current)
      if (path == edited || found != published[path])
        transport.notify("textDocument/publishDiagnostics",
                         json::Object{{"uri", uris.contains(path) ? uris[path] : uriOf(path)},
                                      {"diagnostics", json::Array(found)}});
    published = std::move(current);
  }

  template <auto feature>
  void answer(const Request &request, Reply reply) {
    std::optional<Cursor> cursor = workspace.cursor(
        request.textDocument.uri.file(), request.range ? request.range->start : request.position);
    using Feature = decltype(feature);
    if (!cursor)
      return reply(nullptr);
    if constexpr (std::is_invocable_v<Feature, Cursor>)
      reply(feature(*cursor));
    else if constexpr (std::is_invocable_v<Feature, Cursor, uint32_t>)
      reply(feature(*cursor,
                    request.range ? offsetOf(cursor->file, request.range->end) : cursor->offset));
    else if constexpr (std::is_invocable_v<Feature, Workspace &, Cursor, bool>)
      reply(feature(workspace, *cursor, request.withDeclaration));
    else
      reply(feature(workspace, *cursor, request.newName));
  }

  protocol::JSONTransport &transport;
  Workspace workspace;
  llvm::StringMap<std::string> uris; // as the editor spells each path
  std::map<std::string, json::Array> published;
};

} // namespace

driver::ExitStatus serve(driver::SourceOptions options) {
  // The editor names files by their whole paths.
  for (std::string &folder : options.includeFolders)
    folder = std::filesystem::absolute(folder).lexically_normal();
  protocol::JSONTransport transport(stdin, llvm::outs());
  Server server(std::move(options), transport);
  llvm::consumeError(transport.run(server.handler));
  return server.isShutDown ? driver::Success : driver::InputError;
}

} // namespace tilec::lsp
