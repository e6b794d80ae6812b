"""When a body that turns about a fixed axis first meets another."""
