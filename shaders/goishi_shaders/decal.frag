// Lettering that lies in the world.

uniform sampler2D letters;

in vec2 uv;

out vec4 colour;

void main() { colour = vec4(0.96, 0.93, 0.84, 0.9 * texture(letters, uv, -0.5).r); }
