// A rectangle of the target, given by its lower left and upper right corners.

uniform vec4 rectangle;

in vec2 corner;

out vec2 uv;

void main() {
    uv = 0.5 + 0.5 * corner;
    gl_Position = vec4(mix(rectangle.xy, rectangle.zw, uv), 0.0, 1.0);
}
