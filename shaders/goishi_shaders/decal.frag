uniform sampler2D picture;  // premultiplied

in vec2 uv;

out vec4 colour;

void main() {
    vec4 ink = texture(picture, uv, -0.5);
    if (ink.a == 0.0) discard;
    colour = vec4(ink.rgb / ink.a, ink.a);
}
