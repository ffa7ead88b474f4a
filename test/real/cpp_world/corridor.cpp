// A walled corridor with a person in it. It ends once the agent has talked to them.

#include <chrono>
#include <cstdlib>

#include <pbrms/msg/action.hpp>
#include <pbrms/msg/heartbeat.hpp>
#include <pbrms/msg/observation.hpp>
#include <rclcpp/rclcpp.hpp>

using pbrms::msg::Action;
using pbrms::msg::Heartbeat;
using pbrms::msg::Observation;

// The codes of rm_specs/worlds/gridworld.yaml.
enum Tile { FLOOR = 0, WALL = 5, PERSON = 70 };
enum Code { LEFT = 2, RIGHT = 3, TALK = 8 };
const int LENGTH = 6;
const int PERSON_COLUMN = 4;

Observation first_observation()
{
  Observation seen;
  seen.episode = 1;
  for (int row = -1; row <= 1; ++row) {
    for (int column = -1; column <= LENGTH; ++column) {
      bool is_wall = row != 0 || column < 0 || column == LENGTH;
      seen.rows.push_back(row);
      seen.columns.push_back(column);
      seen.tiles.push_back(is_wall ? WALL : column == PERSON_COLUMN ? PERSON : FLOOR);
      seen.ids.push_back(Observation::NONE);
      seen.confidence.push_back(1.0);
    }
  }
  return seen;
}

int main(int argc, char ** argv)
{
  rclcpp::init(argc, argv);
  auto node = rclcpp::Node::make_shared("world");
  auto observations = node->create_publisher<Observation>("observation", 10);
  auto heartbeats = node->create_publisher<Heartbeat>("heartbeat", 10);
  Observation seen = first_observation();

  auto repeating = node->create_wall_timer(std::chrono::milliseconds(100), [&] {
    Heartbeat beat;
    beat.episode = seen.episode;
    beat.step = seen.step;
    heartbeats->publish(beat);
    observations->publish(seen);
  });
  auto actions = node->create_subscription<Action>("action", 10, [&](const Action & given) {
    if (given.episode != seen.episode || given.step != seen.step) {
      return;
    }
    if (given.action == TALK && std::abs(seen.column - PERSON_COLUMN) <= 1) {
      RCLCPP_INFO(node->get_logger(), "talked at step %u", seen.step);
      rclcpp::shutdown();
      return;
    }
    seen.column += (given.action == RIGHT) - (given.action == LEFT);
    seen.last_action = given.action;
    seen.step += 1;
    observations->publish(seen);
  });
  rclcpp::spin(node);
}
