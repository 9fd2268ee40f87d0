// The board's top: waxed wood under lacquer lines.

uniform sampler2D wood;
uniform vec3 tint;
uniform sampler2D board_light;
uniform sampler2D stars;  // one texel for each intersection
uniform vec4 grid;        // half its extent, and its spacing
uniform vec2 ink;         // the width of a line, and of a star point

centroid in vec3 p;
centroid in vec3 smooth_normal;
in vec2 uv;

out vec4 colour;

// The length of line from far away up to x, along a row of lines that starts at 0 and ends at `last`.
vec2 inked(vec2 x, vec2 last, vec2 width) {
    x = clamp(x + 0.5 * width, vec2(0.0), last + width);
    vec2 lines = floor(x / grid.zw);
    return lines * width + min(x - lines * grid.zw, width);
}

// The share of a stretch about x that the lines cover.
vec2 covered(vec2 x, vec2 stretch, vec2 last, vec2 width) {
    return (inked(x + 0.5 * stretch, last, width) - inked(x - 0.5 * stretch, last, width)) / stretch;
}

void main() {
    vec2 place = (2.0 * uv - 1.0) * board.xy;
    // Averaging the lines over the pixel exactly keeps them steady at any angle.
    vec2 dx = dFdx(place), dy = dFdy(place);
    float wide = widening(p);
    vec2 pixel = 1.15 * wide * sqrt(dx * dx + dy * dy) + 0.04;
    vec2 at = place + grid.xy, last = 2.0 * grid.xy;
    vec2 point = clamp(round(at / grid.zw), vec2(0.0), round(last / grid.zw));
    // Each line is laid by hand, with a blade dipped in lacquer, which leaves more here and less there.
    vec2 load = sin(point * point * 1.7 + vec2(0.0, 2.0) + place.yx * 0.019);
    vec2 waver = sin(place.yx * 0.31 + 9.0 * load + point);
    vec2 width = ink.x * (1.0 + 0.13 * load + 0.045 * waver);
    vec2 laid = at + 0.015 * waver;
    // Out of focus, a wider and a narrower average together stand for the lens's round opening.
    float parting = 0.3 - 0.3 / wide;
    vec2 lines = 0.5 * (covered(laid, pixel * (1.0 - parting), last, width) + covered(laid, pixel * (1.0 + parting), last, width));
    vec2 within = clamp(0.5 + (grid.xy + 0.5 * ink.x - abs(place)) / pixel, 0.0, 1.0);
    lines *= within.yx;
    float gloss = dot(lines, load + 0.4 * waver);  // thick lacquer dries smoother
    vec2 spread = max(pixel / (ink.y + 1e-3), 1.0), off = (at - point * grid.zw) / spread;
    float from_star = length(off) + 1e-4;
    float star = clamp(0.5 + (0.5 * ink.y - from_star) / (length(pixel / spread * off) / from_star + 1e-4), 0.0, 1.0);
    star *= texelFetch(stars, ivec2(point), 0).r / (spread.x * spread.y);
    float lacquer = 1.0 - (1.0 - lines.x) * (1.0 - lines.y) * (1.0 - star);

    vec3 albedo = from_srgb(texture(wood, uv, 0.7 * log2(wide) - 0.5).rgb);
    vec4 past_stones = textureLod(board_light, uv, 0.0);
    vec2 open = past_stones.rg;
    vec3 normal = normalize(smooth_normal), ray = normalize(p - eye.xyz);
    vec3 light = diffuse_light(normal, open, vec3(0.1), 0.0) + bounced_light(past_stones);
    float blur = mix(0.42 + 0.6 * (0.42 - albedo.g), 0.3, lacquer) - 0.05 * gloss;
    vec3 sheen = overhead(reflect(ray, normal), blur, open * vec2(0.5, open.y));
    // The eye finds a thin dark line darker than its share of the light would make it.
    float bare = 1.0 - lacquer;
    lacquer = 1.0 - bare * mix(1.0, bare * bare, 0.3 + 0.6 / wide);
    albedo = mix(albedo * tint, vec3(0.022, 0.017, 0.013), lacquer);
    light = mix(albedo * light, sheen, reflectance(-dot(ray, normal), 0.021, blur) * (1.0 - 0.6 * lacquer + 0.14 * gloss));
    colour = vec4(to_display(across_far_edge(light * in_crevice(past_stones) * pool(p), p)), 1.0);
}
