// Filters the middle of each frame of a video where it lies, into a cv::Mat. Nothing is copied,
// and after the first frame Striate allocates nothing.
//
// filter_frames VIDEO: prints a line for each frame, with each filter's mean energy.
// VIDEO may also be a numbered series of pictures, such as frame%d.png.
#include <iostream>
#include <opencv2/core.hpp>
#include <opencv2/videoio.hpp>
#include <striate/log_gabor.hpp>

// Any CV_8UC3 matrix, a region of a larger one included.
striate::Image view_of(const cv::Mat& frame) {
  CV_Assert(frame.type() == CV_8UC3);
  return striate::Image::bgr(frame.ptr<std::uint8_t>(), {frame.rows, frame.cols},
                             static_cast<striate::Index>(frame.step[0]));
}

int main(int argc, char** argv) {
  cv::VideoCapture video;
  cv::Mat frame;
  if (argc != 2 || !video.open(argv[1]) || !video.read(frame)) {
    std::cerr << "usage: filter_frames VIDEO (one that OpenCV can read)\n";
    return 1;
  }
  const cv::Rect middle(frame.cols / 4, frame.rows / 4, frame.cols / 2, frame.rows / 2);
  const striate::BankPlan plan({.wavelengths = {4, 8, 16}, .orientations = 4},
                               {middle.height, middle.width});
  cv::Mat maps(plan.filters() * middle.height, middle.width, CV_32F);  // one below another

  do {
    striate::energy(plan, view_of(frame(middle)), {maps.ptr<float>(), plan.filters(), plan.shape()},
                    {.threads = 2});
    for (int top = 0; top < maps.rows; top += middle.height) {
      std::cout << cv::mean(maps.rowRange(top, top + middle.height))[0] << ' ';
    }
    std::cout << '\n';
  } while (video.read(frame));
}
