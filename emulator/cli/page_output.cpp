#include "cli/page_output.hpp"

#include "machine/description.hpp"

namespace weft::cli {

Option PageOutput::option() {
  return text_option("--html", "FILE", path_, "Write a page of charts, which works offline");
}

void PageOutput::open(const machine::Home& home, std::vector<Path>& in_use) {
  if (!path_) return;
  frame_ = report::read_page_frame(home.directory / "page");
  file_.emplace(*path_, in_use);
}

void PageOutput::write(const report::Page& page) {
  file_.value().write(page.html(frame_));
  file_.value().commit();
}

}  // namespace weft::cli
