// A level rectangle about the origin.

uniform vec3 extent;  // half its width and depth, and its z

in vec2 corner;

out vec2 uv;

void main() {
    uv = 0.5 + 0.5 * corner;
    gl_Position = view_projection * vec4(corner * extent.xy, extent.z, 1.0);
}
