#include "frontend/brackets.h"

#include <algorithm>
#include <array>

namespace tilec {

namespace {

using T = TokenKind;

class BraceMender {
public:
  BraceMender(const SourceFile &file, Diagnostics &diagnostics, ptrdiff_t surplus)
      : file(file), diagnostics(diagnostics), surplus(surplus) {}

  std::vector<Token> run(ArrayRef<Token> tokens) {
    for (const Token &token : tokens.drop_back()) {
      if (token.startsLine)
        startLine(token);
      if (token.kind == T::RBrace) {
        close(token);
        continue;
      }
      // What follows `)` on the last line of a header belongs to the header's first line.
      if (token.kind == T::LParen)
        parentheses.push_back(indentation);
      if (token.kind == T::RParen && !parentheses.empty())
        indentation = std::min(indentation, parentheses.pop_back_val());
      if (token.kind == T::LBrace) {
        const Token &next = *std::next(&token);
        open.push_back({mended.size(), indentation, next.startsLine,
                        next.startsLine && indentationOf(next) > indentation});
      }
      mended.push_back(token);
    }
    for (bool isFirst = true; !open.empty(); isFirst = false)
      supplyCloser(isFirst);
    mended.push_back(tokens.back());
    return std::move(mended);
  }

private:
  struct Opener {
    size_t index;
    size_t indentation;
    bool endsLine;
    bool indentsBody;
  };

  size_t indentationOf(const Token &token) const {
    return file.indentation(token.span.begin).size();
  }

  void startLine(const Token &token) {
    size_t above = std::exchange(indentation, indentationOf(token));
    for (; surplus > 0 && !open.empty(); --surplus) {
      const Opener &last = open.back();
      bool isOutside = indentation < last.indentation + (token.kind != T::RBrace);
      if (!isOutside || (last.endsLine && !last.indentsBody))
        break;
      if (last.endsLine) {
        supplyCloser(true);
      } else {
        mended[last.index].kind = T::Unmatched;
        open.pop_back();
      }
    }
    if (indentation > above && !mended.empty())
      headers.emplace_back(above, mended.size());
  }

  void supplyCloser(bool report) {
    Opener opener = open.back();
    open.pop_back();
    Span opening = mended[opener.index].span;
    // The brace goes after any comment that ends the line.
    Span place = file.lineSpan(file.position(mended.back().span.end).line).after();
    if (report)
      diagnostics.report(Diag::Unterminated, mended.back().span.after(), "block")
          .label(opening, "it starts here")
          .fix(place, file.lineEnding() + file.indentation(opening.begin) + "}", "add `}`");
    mended.push_back({T::RBrace, true, mended.back().span.after()});
  }

  void close(Token token) {
    bool isStray = open.empty() || (surplus < 0 && open.back().indentsBody &&
                                    (!token.startsLine || indentation > open.back().indentation));
    if (!isStray) {
      open.pop_back();
    } else {
      ++surplus;
      if (!token.startsLine || !supplyOpener())
        token.kind = T::Unmatched;
    }
    mended.push_back(token);
  }

  /// Ends with `{` the last line that is indented as this one is, if a deeper one follows it.
  bool supplyOpener() {
    auto header = std::ranges::find(headers.rbegin(), headers.rend(), indentation,
                                    &std::pair<size_t, size_t>::first);
    if (header == headers.rend() || (!open.empty() && header->second <= open.back().index))
      return false;
    const Token &last = mended[header->second - 1];
    if (last.kind == T::LBrace || last.kind == T::Where)
      return false;
    Span place = last.span.after();
    diagnostics.report(Diag::Expected, place, "`{`", "the end of the line")
        .fix(place, " {", "add `{`");
    mended.insert(mended.begin() + header->second, {T::LBrace, false, place});
    headers.erase(std::prev(header.base()), headers.end());
    return true;
  }

  const SourceFile &file;
  Diagnostics &diagnostics;
  ptrdiff_t surplus; // of openers
  std::vector<Token> mended;
  std::vector<Opener> open;
  SmallVector<size_t> parentheses; // the indentation of each open one
  /// Each line that a deeper one follows: its indentation, and the index of the token after it.
  std::vector<std::pair<size_t, size_t>> headers;
  size_t indentation = 0;
};

} // namespace

void matchBrackets(std::vector<Token> &tokens, const SourceFile &file, Diagnostics &diagnostics) {
  ptrdiff_t surplus = 0;
  for (const Token &token : tokens)
    surplus += (token.kind == T::LBrace) - (token.kind == T::RBrace);
  if (surplus != 0)
    tokens = BraceMender(file, diagnostics, surplus).run(tokens);

  // A closing bracket that matches an outer opener leaves the inner ones unclosed.
  std::array<std::vector<uint32_t>, 3> open;
  static_assert(int(T::RBrace) - int(T::LParen) == 5, "the brackets stand in pairs, braces last");
  for (uint32_t index = 0; index < tokens.size(); ++index) {
    unsigned bracket = unsigned(tokens[index].kind) - unsigned(T::LParen);
    if (bracket > 5)
      continue;
    std::vector<uint32_t> &mine = open[bracket / 2];
    if (bracket % 2 == 0) {
      mine.push_back(index);
      continue;
    }
    // A stray `)` or `]` must not close anything outside its block.
    if (mine.empty() || (!open[2].empty() && open[2].back() > mine.back()))
      continue;
    uint32_t opener = mine.back();
    tokens[opener].closer = index;
    for (std::vector<uint32_t> &stack : open)
      while (!stack.empty() && stack.back() >= opener)
        stack.pop_back();
  }
}

} // namespace tilec
